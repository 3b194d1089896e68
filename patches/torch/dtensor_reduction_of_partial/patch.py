"""One reduction of a DTensor after another kind is wrong: `x.norm(dim=0).sum()`, `x.sum(0).max()`.

The first, over a sharded axis, leaves its reduction across ranks pending. The second runs on the
local parts as if the two could be swapped. From 2.10 on that is left only for a sum of norms, as in
a group lasso. It was found by comparing DTensor with plain tensors on a hundred expressions.

The patch finishes the first reduction before a second one of another kind.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.14",
)

LINEAR = ("sum", "avg")


def swaps_reductions(spec: Any, dims: list[int], reduction: Any) -> bool:
    second = ("norm", reduction.norm_type) if hasattr(reduction, "norm_type") else reduction
    firsts = [dtensors.pending(each) for each in spec.placements if each.is_partial()]
    return any(first != second and not (first in LINEAR and second in LINEAR) for first in firsts)


@patch.probe
def keeps_other_reductions_pending(module: ModuleType) -> bool:
    return patch.finds(
        module,
        faulty="def linear_reduction_strategy(",
        fixed="def linear_reduction_single_dim_strategy(",
    )


@patch.after(*dtensors.MATH_OPS)
def finish_the_first(module: ModuleType) -> None:
    dtensors.reduce_inputs_first(patch, module, swaps_reductions)
