"""`jax.scipy.fft.dct`, `idct`, `dctn` and `idctn` give wrong, real numbers for complex input.

They use a shortcut through the FFT that holds only for real input, and keep the real part.

For complex input the patch transforms the real and imaginary parts apart and joins them, as SciPy
and upstream's fix do. The result is then complex.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.10",
    upstream="https://github.com/jax-ml/jax/pull/35974",
)


@patch.probe
def has_no_complex_case(module: ModuleType) -> bool:
    return patch.finds(module, "dct", faulty="2 * out.real", fixed="np.complexfloating")


def is_complex(x: Any = None, *args: Any, **kwargs: Any) -> bool:
    return arguments.type_name(x).startswith("complex")


def transform(original: Any, /, x: Any, *args: Any, **kwargs: Any) -> Any:
    from jax import lax

    return lax.complex(original(x.real, *args, **kwargs), original(x.imag, *args, **kwargs))


@patch.after("jax._src.scipy.fft")
def transform_parts_apart(module: ModuleType) -> None:
    for name in ("dct", "idct", "dctn", "idctn"):
        patch.wrap(module, name, when=is_complex)(transform)
        wrapping.republish(patch, module, name, "jax.scipy.fft")
