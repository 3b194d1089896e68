"""A number that is added to the sum or the norm of a sharded tensor is added once on each rank.

Such a result keeps a part on each rank until it is needed, and `+` treats the number as a part too:
on two ranks, `x.sum() + 10` is 10 too large.

The patch adds the number to a sum on the first rank only, and finishes a norm or a product first.
It leaves alone the 1e-6 that `clip_grad_norm_` adds to its norm, so clipped gradients keep their
bits.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensor_dispatch, dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.11",
    upstream="https://github.com/pytorch/pytorch/issues/163193",
)

CLIPPING_EPSILON = 1e-6


def adds_a_number_to_parts(x: Any, number: Any = None, *rest: Any, **options: Any) -> bool:
    if not isinstance(number, (int, float)):
        return False
    return bool(dtensors.split_reductions(x) & {"sum", "norm", "product"})


def is_worth_adding(x: Any, number: float, *rest: Any, **options: Any) -> bool:
    return bool(number) and not (number == CLIPPING_EPSILON and dtensors.is_clipping_gradients())


def adding_once(finish_first: Any) -> dtensor_dispatch.Rule:
    def add_once(call: Any, x: Any, number: float, *rest: Any, **options: Any) -> Any:
        if dtensors.split_reductions(x) & {"norm", "product"}:
            return finish_first(call, x, number, *rest, **options)
        places = zip(x.placements, x.device_mesh.get_coordinate(), strict=True)
        is_first = not any(place for each, place in places if dtensors.pending(each) == "sum")
        return call(x, number if is_first else type(number)(0), *rest, **options)

    return dtensor_dispatch.Rule(adds_a_number_to_parts, add_once, values=is_worth_adding)


@patch.probe
def takes_a_number_for_a_part(module: ModuleType) -> bool:
    return patch.finds(
        dtensors.pointwise_ops_beside(module),
        faulty="def linear_pointwise_strategy(",
        fixed=("is_scalar_arg", "single_dim_strategy("),
    )


@patch.after(*dtensors.DISPATCH)
def add_numbers_once(module: ModuleType) -> None:
    rules = {
        "aten::add": adding_once(dtensors.finish_first),
        "aten::add_": adding_once(dtensors.finish_first_in_place),
    }
    dtensor_dispatch.intercept(patch, module, rules)
