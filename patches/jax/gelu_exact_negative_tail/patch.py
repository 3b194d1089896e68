"""`jax.nn.gelu(x, approximate=False)` is coarse or 0 for negative input.

It adds 1 to an `erf` that has been rounded to about -1. In bfloat16 the result is coarse below
-2.2, and 0 below -3; in float32, below -5 and -5.5.

Where that sum is off by more than a sixteenth, the patch uses `erfc`, as later releases do
everywhere. Every other result keeps its bits.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.4.34")

TOLERANCE = 1 / 16


def accurate_tail(rounded: Any, x: Any) -> Any:
    """`rounded` is twice the normal distribution function of `x`."""
    import jax

    exact = jax.lax.erfc(-x * 0.5**0.5)
    # A choice in half precision would round a sum that the compiler otherwise keeps in float32.
    exact, rounded = map(arguments.at_least_float32, (exact, rounded))
    return jax.numpy.where(abs(rounded - exact) > TOLERANCE * exact, exact, rounded).astype(x.dtype)


def reaches_the_tail(x_arr: Any) -> bool:
    import math

    from jax import dtypes

    known = arguments.floats(x_arr)
    epsilon = float(dtypes.finfo(x_arr.dtype).eps)
    return known is not None and TOLERANCE * math.erfc(-known.min() * 0.5**0.5) < epsilon / 4


patch.edit(
    "jax._src.nn.functions",
    "(lax.erf(x_arr / sqrt_2) + 1)",
    "_accurate_tail(lax.erf(x_arr / sqrt_2) + 1, x_arr)",
    "gelu",
    fixed="erfc(",
    names={"_accurate_tail": accurate_tail},
    when=reaches_the_tail,
)
