"""`DTensor.mean` is wrong when the shards differ in size: 5.5 for (1, 1, 10) on two ranks.

It averages the local means without weights.

The patch gathers an unevenly sharded axis before the mean is taken.
"""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
    upstream="https://github.com/pytorch/pytorch/issues/162692",
)


def is_an_uneven_mean(spec: Any, dims: list[int], reduction: Any) -> bool:
    def shards(dim: int) -> int:
        placed = enumerate(spec.placements)
        return math.prod(spec.mesh.size(axis) for axis, each in placed if each.is_shard(dim))

    return reduction == "avg" and any(
        spec.shape[dim] % shards(dim) != 0 for dim in dims if spec.ndim
    )


@patch.probe
def averages_any_shards(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "common_reduction_strategy",
        faulty=".strategies: if not reduction_linear:",
        fixed="is_tensor_evenly_shardable_on_dim(",
    )


@patch.after(*dtensors.MATH_OPS)
def gather_uneven_axes(module: ModuleType) -> None:
    dtensors.reduce_inputs_first(patch, module, is_an_uneven_mean)
