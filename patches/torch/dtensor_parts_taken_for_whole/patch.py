"""`fill_`, integer casts and sums of norms are wrong on the sum or the norm of a sharded tensor.

Such a result keeps a part on each rank until it is needed. These operations run on the parts, as if
that were the same as running them on the whole: `x.sum(0).long()` truncates each part, `fill_(3)`
gives 6 on two ranks, and `a.norm() + b.norm()` is too small. Which of them are wrong differs
between releases. They were found by comparing DTensor with plain tensors on 400 expressions.

The patch finishes the pending reduction first, wherever the operation cannot be done on the parts.
`fill_` needs no communication.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensor_dispatch, dtensors, values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
)

Rule = dtensor_dispatch.Rule
kinds_of = dtensors.split_reductions
# A value that every rank holds counts several times in these reductions.
ONCE = {"sum", "norm", "product"}


def truncates_parts(x: Any, *rest: Any, dtype: Any = None, **options: Any) -> bool:
    """Casts keep the order of values, so a maximum or a minimum may stay pending."""
    if dtype is None or not x.dtype.is_floating_point:
        return False
    return not (dtype.is_floating_point or dtype.is_complex) and bool(kinds_of(x) - {"max", "min"})


def repeats_a_fill(x: Any, value: Any) -> bool:
    return bool(kinds_of(x) & ONCE) and not dtensors.is_partial(value)


def is_not_zero(x: Any, value: Any) -> bool:
    return not isinstance(value, (int, float)) or value != 0


def fill_once(call: Any, x: Any, value: Any) -> Any:
    replicate = dtensors.package().Replicate()
    placements = [replicate if each.is_partial() else each for each in x.placements]
    dtensors.write_back(x, call(dtensors.with_local(x, x._local_tensor, placements), value))
    return x


def adds_to_a_norm_or_a_product(x: Any, other: Any = None, *rest: Any, **options: Any) -> bool:
    """A number is left to `dtensor_number_added_on_each_rank`."""
    kinds = kinds_of(x) | kinds_of(other)
    return ("norm" in kinds or "product" in kinds) and hasattr(other, "shape")


def operands(*args: Any) -> list[Any]:
    return list(args[0] if isinstance(args[0], (list, tuple)) else args[:2])


def mixes_a_norm(*args: Any, **options: Any) -> bool:
    is_norm = ["norm" in kinds_of(each) for each in operands(*args)]
    return any(is_norm) and not all(is_norm)


def may_lose_a_sign(*args: Any, **options: Any) -> bool:
    """Parts of a norm are raised to a power when they are reduced. All ranks must agree here."""

    def may_be_negative(value: Any) -> bool:
        if isinstance(value, (int, float)):
            return value < 0
        is_shared = all(each.is_replicate() for each in getattr(value, "placements", ()))
        local = getattr(value, "_local_tensor", value)
        if not is_shared or not values.can_read(local) or local.is_complex():
            return True
        return bool((local < 0).any())

    others = [each for each in operands(*args) if "norm" not in kinds_of(each)]
    return not dtensors.is_clipping_gradients() and any(map(may_be_negative, others))


def has_a_partial(tensors: Any, *rest: Any, **options: Any) -> bool:
    return any(map(kinds_of, tensors))


def adds_numbers(tensors: Any, other: Any, **options: Any) -> bool:
    first = other[0] if isinstance(other, (list, tuple)) else other
    return isinstance(first, (int, float)) and any(kinds_of(x) & ONCE for x in tensors)


def one_at_a_time(method: str) -> Rule:
    """An operation in place on a list of partial tensors is dropped, unlike that on one."""

    def fix(call: Any, tensors: Any, other: Any, **options: Any) -> None:
        others = other if isinstance(other, (list, tuple)) else [other] * len(tensors)
        for x, y in zip(tensors, others, strict=True):
            getattr(x, method)(y, **options)

    return Rule(has_a_partial, fix)


@patch.probe
def fills_each_part(module: ModuleType) -> bool:
    return patch.finds(dtensors.tensor_ops_beside(module), faulty="aten.fill_.Scalar")


@patch.after(*dtensors.DISPATCH)
def finish_what_is_pending(module: ModuleType) -> None:
    finish, in_place = dtensors.finish_first, dtensors.finish_first_in_place
    rules = {
        "_to_copy": Rule(truncates_parts, finish),
        "sum": Rule(lambda x, *rest, **options: kinds_of(x), finish, values=truncates_parts),
        "fill_": Rule(repeats_a_fill, fill_once, values=is_not_zero),
        "add": Rule(adds_to_a_norm_or_a_product, finish),
        "add_": Rule(adds_to_a_norm_or_a_product, in_place),
        "_foreach_add": Rule(adds_numbers, finish),
    }
    for name in ("mul", "div", "cat", "stack"):
        rules[name] = Rule(mixes_a_norm, finish, values=may_lose_a_sign)
    for name in ("mul_", "div_", "copy_"):
        rules[name] = Rule(mixes_a_norm, in_place, values=may_lose_a_sign)
    for name in ("add_", "sub_", "mul_", "div_"):
        rules[f"_foreach_{name}"] = one_at_a_time(name)
    dtensor_dispatch.intercept(patch, module, {f"aten::{name}": rules[name] for name in rules})
