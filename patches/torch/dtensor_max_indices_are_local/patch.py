"""`DTensor.max(dim)` and `min(dim)` over a sharded axis return wrong indices.

Each rank finds a position within its own shard, and the largest of these positions wins, whichever
value it belongs to. Predictions from logits that are sharded by vocabulary are wrong. It was found
by comparing DTensor with plain tensors on a hundred expressions.

The patch has the ranks that hold the extreme value offer its position in the whole axis, and takes
the first. That reduces two tensors of the result's size, and gathers no input.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensor_dispatch, dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.11",
)


def is_over_a_sharded_axis(x: Any, dim: Any = None, *rest: Any) -> bool:
    if not isinstance(dim, int):
        return False  # The other overloads return no indices.
    if not x.ndim or dtensors.is_partial(x) or x.device_mesh.get_coordinate() is None:
        return False
    placed = enumerate(x.placements)
    return any(each.is_shard(dim % x.ndim) and x.device_mesh.size(i) > 1 for i, each in placed)


def find_global_indices(call: Any, x: Any, dim: int, *rest: Any) -> Any:
    import torch

    extremes, indices = call(x, dim, *rest)
    locate = dtensors.package("._utils").compute_local_shape_and_global_offset
    offset = locate(x.shape, x.device_mesh, x.placements)[1][dim]
    own = extremes._local_tensor
    holds_it = (own == dtensors.reduced(extremes)._local_tensor) | own.isnan()
    offered = torch.where(holds_it, indices._local_tensor + offset, x.shape[dim])
    first = dtensors.package().Partial("min")
    placements = [first if each.is_partial() else each for each in indices.placements]
    return extremes, dtensors.reduced(dtensors.with_local(indices, offered, placements))


@patch.probe
def reduces_indices_like_values(module: ModuleType) -> bool:
    if "aten.max.dim:minmax_dim_handler" in patch.source(module):
        return False
    return patch.finds(
        dtensors.math_ops_beside(module),
        faulty='aten.max.dim: "max"',
        fixed="def max_min_dim_single_dim_strategy(",
    )


@patch.after(*dtensors.DISPATCH)
def offer_global_indices(module: ModuleType) -> None:
    rule = dtensor_dispatch.Rule(is_over_a_sharded_axis, find_global_indices)
    dtensor_dispatch.intercept(patch, module, {"aten::max": rule, "aten::min": rule})
