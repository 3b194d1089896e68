"""The gradient of `jnp.ldexp(x, n)` is 1 at `x = 0`, where it should be `2**n`.

For zero it returns `x` itself, to keep `0 * inf` out. So a weight that starts at zero gets the
wrong step. Before 0.4.34 it also works on the bits of `x`, and the gradient is 0 everywhere else.

The patch multiplies that zero by a finite `2**n`. On the older releases it gives the other elements
their slope as well. Results keep their bits.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12")


def slope(x: Any, exponent: Any) -> Any:
    """`2**exponent`, or the largest finite power of two."""
    import jax.numpy as jnp

    exponent = exponent if exponent.dtype == x.dtype else exponent.astype(x.dtype)
    return 2 ** jnp.minimum(exponent, jnp.finfo(x.dtype).maxexp - 1)


def scaled_zeros(x: Any, exponent: Any) -> Any:
    import jax.numpy as jnp

    return x * jnp.where(x == 0, slope(x, exponent), 1)


def with_slope(result: Any, x: Any, exponent: Any) -> Any:
    """Subtracts a zero that has the slope. Unlike adding it, that keeps the sign of a -0.0."""
    from jax.lax import stop_gradient

    return result - (stop_gradient(x) - x) * slope(x, exponent)


MODULE, NAMES = "jax._src.numpy.ufuncs", {"_scaled_zeros": scaled_zeros, "_with_slope": with_slope}
patch.edit(
    MODULE,
    "isinf(x1) | (x1 == 0), x1, x)",
    "isinf(x1) | (x1 == 0), _scaled_zeros(x1, x2), x)",
    "ldexp",
    fixed="Ldexp(",
    names=NAMES,
).otherwise(
    MODULE,
    "isnan(x1) | (x1 == 0), x1, x)",
    "isnan(x1) | (x1 == 0), _scaled_zeros(x1, exponent), _with_slope(x, x1, exponent))",
    "ldexp",
    names=NAMES,
)
# The form that works on bits overwrites `x2`.
patch.edit(MODULE, "x2 += e", "exponent = x2; x2 += e", "ldexp", optional=True)


def gets_a_wrong_slope(x1: Any, x2: Any) -> bool:
    import jax

    known = arguments.floats(x1) if arguments.is_differentiated(x1) else None
    return known is not None and (jax.__version_info__ < (0, 4, 34) or not known.all())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "ldexp", when=gets_a_wrong_slope)
