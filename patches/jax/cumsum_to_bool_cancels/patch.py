"""`jnp.cumsum(x, dtype=bool)` is False after elements that cancel, or that are fractions.

NumPy casts the elements to booleans first, so that the result says whether any so far is nonzero.
jax casts them to integers, adds those, and casts the sums. `cumprod` and the forms that skip NaN
have the same fault. From 0.4.34 the spelling `dtype=numpy.bool_` is right.

The patch casts the elements to booleans first.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.10.2")


def casts_to_booleans(a: Any, dtype: Any) -> bool:
    import numpy as np

    return dtype is not None and np.dtype(dtype) == bool and arguments.type_name(a) != "bool"


def as_asked(a: Any, dtype: Any) -> Any:
    return a != 0 if casts_to_booleans(a, dtype) else a


patch.edit(
    "jax._src.numpy.reductions",
    "a = lax.convert_element_type(a, result_type)",
    "a = lax.convert_element_type(_as_asked(a, dtype), result_type)",
    fixed="dtype == np.dtype('bool')",
    names={"_as_asked": as_asked},
    when=casts_to_booleans,
)
