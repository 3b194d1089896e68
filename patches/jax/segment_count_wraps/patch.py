"""`jax.ops.segment_sum` returns no segments at all when a uint8 id is 255.

Without `num_segments` it takes the largest id plus 1, in the type of the ids, where that wraps
around to 0. The same goes for uint16, and for the other segment reductions. An int8 id of 127
raises ValueError.

The patch adds the 1 in 32 bits.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")


def is_at_the_limit(segment_ids: Any) -> bool:
    import numpy as np

    known = arguments.values(segment_ids) if arguments.is_narrow_integer(segment_ids) else None
    return known is not None and bool(known.max() == np.iinfo(known.dtype).max)


patch.edit(
    "jax._src.ops.scatter",
    "np.max(segment_ids) + 1",
    "_widened(np.max(segment_ids)) + 1",
    "_segment_update",
    names={"_widened": arguments.widened},
    when=is_at_the_limit,
)
