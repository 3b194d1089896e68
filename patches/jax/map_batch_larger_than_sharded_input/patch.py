"""`lax.map` raises ShardingTypeError for explicitly sharded input shorter than `batch_size`.

It builds the part for the full batches although there are none, and the sharding rule of `reshape`
refuses that empty array. The last, short batch of a data set is enough.

For such input the patch shortens the batch to the input's length.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="crash",
    affects="==0.6.2",
    upstream="https://github.com/jax-ml/jax/issues/29867",
)


def fitting(batch_size: Any, leaves: list[Any]) -> Any:
    from jax._src.mesh import get_abstract_mesh

    length = leaves[0].shape[0]
    is_short = isinstance(length, int) and isinstance(batch_size, int) and 0 < length < batch_size
    return length if is_short and get_abstract_mesh().explicit_axes else batch_size


patch.edit(
    "jax._src.lax.control_flow.loops",
    "num_batches, remainder = divmod(leaves[0]",
    "batch_size = _fitting(batch_size, leaves); num_batches, remainder = divmod(leaves[0]",
    "_batch_and_remainder",
    fixed="num_batches == 0",
    names={"_fitting": fitting},
)
