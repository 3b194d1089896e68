"""`DTensor.all()` is true as soon as one rank's shard is all true.

The answers of the ranks are summed, so `isfinite(gradient).all()` misses a NaN on some of them.

The patch takes their minimum.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensors, values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
    upstream="https://github.com/pytorch/pytorch/issues/165923",
)


def operators() -> tuple[Any, Any]:
    import torch

    return torch.ops.aten.all.default, torch.ops.aten.all.dim


def hides_a_false(self: Any, op_call: Any, args: Any, kwargs: Any) -> bool:
    if op_call not in operators():
        return False
    x, *axis = args
    dims = [axis[0] % max(x.ndim, 1)] if axis else range(x.ndim)
    is_split = any(each.is_shard(dim) for each in x.placements for dim in dims)
    return is_split and values.can_read(x._local_tensor) and not x._local_tensor.all()


@patch.probe
def sums_the_answers(module: ModuleType) -> bool:
    return patch.finds(
        dtensors.math_ops_beside(module),
        faulty='aten.all.default: "sum"',
        fixed='aten.all.default: "product"',
    )


@patch.after(*dtensors.MATH_OPS)
def take_the_minimum(module: ModuleType) -> None:
    for operator in operators():
        patch.set_item(module.LINEAR_REDUCTION_OP_MAP, operator, "min")


@patch.after(*dtensors.DISPATCH)
def count_calls(module: ModuleType) -> None:
    patch.watch(module.OpDispatcher, "dispatch", when=hides_a_false)
