"""`jax.scipy.fft.dct`, `idct`, `dctn` and `idctn` give wrong, real numbers for complex input.

They use a shortcut through the FFT that holds only for real input, and keep the real part.

For complex input the patch transforms the real and imaginary parts apart and joins them, as SciPy
and upstream's fix do. The result is then complex.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(
    kind="wrong-result",
    affects=">=0.5,<0.10",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/35974",
)


@patch.probe
def has_no_complex_case(module: ModuleType) -> bool:
    code = probing.code_of(patch, module, "dct")
    return "2*out.real" in code and "complex" not in code and ".imag" not in code


@patch.after("jax._src.scipy.fft")
def transform_parts_apart(module: ModuleType) -> None:
    for name in ("dct", "idct", "dctn", "idctn"):
        patch.wrap(module, name)(transform)
        wrapping.republish(patch, module, name, "jax.scipy.fft")


def transform(original: Any, /, x: Any, *args: Any, **kwargs: Any) -> Any:
    import jax.numpy as jnp
    from jax import lax

    if not (hasattr(x, "dtype") and jnp.issubdtype(x.dtype, jnp.complexfloating)):
        return original(x, *args, **kwargs)
    return lax.complex(original(x.real, *args, **kwargs), original(x.imag, *args, **kwargs))
