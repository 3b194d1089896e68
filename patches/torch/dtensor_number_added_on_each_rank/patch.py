"""A number that is added to the sum or the norm of a sharded tensor is added once on each rank.

Such a result keeps a part on each rank until it is needed, and `+` treats the number as a part too:
on two ranks, `x.sum() + 10` is 10 too large.

The patch adds the number to a sum on the first rank only, and finishes a norm first. An epsilon of
at most 1e-5 on a norm is left alone: `clip_grad_norm_` adds one, and its results keep their bits.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.11",
    upstream="https://github.com/pytorch/pytorch/issues/163193",
)

EPSILON = 1e-5


def is_norm(placement: Any) -> bool:
    return hasattr(placement, "norm_type")


def is_repeated(x: Any, number: Any = None, *rest: Any) -> bool:
    if not isinstance(number, (int, float)) or not number or not dtensors.is_partial(x):
        return False
    return x.device_mesh.get_coordinate() is not None and any(
        abs(number) > EPSILON if is_norm(each) else dtensors.pending(each) == "sum"
        for axis, each in enumerate(x.placements)
        if x.device_mesh.size(axis) > 1
    )


def add_on_the_first_rank(call: Any, x: Any, number: float, *rest: Any) -> Any:
    places = zip(x.placements, x.device_mesh.get_coordinate(), strict=True)
    is_first = not any(place for each, place in places if dtensors.pending(each) == "sum")
    return call(x, number if is_first else type(number)(0), *rest)


def add_once(call: Any, x: Any, number: float, *rest: Any) -> Any:
    if any(map(is_norm, x.placements)):
        return call(dtensors.reduced(x), number, *rest)
    return add_on_the_first_rank(call, x, number, *rest)


@patch.probe
def takes_a_number_for_a_part(module: ModuleType) -> bool:
    return patch.finds(
        dtensors.pointwise_ops_beside(module),
        faulty="def linear_pointwise_strategy(",
        fixed=("is_scalar_arg", "single_dim_strategy("),
    )


@patch.after(*dtensors.DISPATCH)
def add_numbers_once(module: ModuleType) -> None:
    import torch

    aten = torch.ops.aten
    dtensors.intercept(patch, module, {aten.add.Tensor}, is_repeated, add_once)
    # A norm cannot be finished in place, so that case stays as it is.
    dtensors.intercept(
        patch,
        module,
        {aten.add_.Tensor},
        lambda x, *rest: is_repeated(x, *rest) and not any(map(is_norm, x.placements)),
        add_on_the_first_rank,
    )
