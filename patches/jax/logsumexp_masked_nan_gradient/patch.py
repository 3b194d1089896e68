"""`logsumexp` has a NaN gradient at large elements that `where` leaves out.

It takes their exponential before it drops them. When one is 89 above the largest that is kept (12
in float16), or is NaN, the backward pass multiplies infinity by zero, and the NaN spreads to every
parameter behind it.

The patch replaces those elements before the exponential, as upstream's fix does. Results and all
other gradients are unchanged.
"""

from __future__ import annotations

import math

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.5",
    upstream="https://github.com/jax-ml/jax/commit/f0392a1535",
)

MODULE = "jax._src.ops.special"
patch.edit(
    MODULE,
    "lax.sub(a_arr,",
    "lax.sub(a_arr if where is None else jnp.where(where, a_arr, 0),",
    fixed="jnp.where(where, a, 0)",
)


def masks_an_overflow(
    a: Any = None, axis: Any = None, *args: Any, where: Any = None, **kwargs: Any
) -> bool:
    import numpy as np
    from jax._src import dtypes

    if where is None or not arguments.is_differentiated(a):
        return False
    known, mask = arguments.floats(a), arguments.values(where)
    if known is None or mask is None:
        return False
    largest = np.max(known, axis, keepdims=True, where=mask, initial=-np.inf)
    limit = np.where(np.isfinite(largest), largest, 0) + math.log(dtypes.finfo(a.dtype).max)
    return bool((~mask & ~(known <= limit)).any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "logsumexp", when=masks_an_overflow)
