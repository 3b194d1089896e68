"""`masked_scatter` gives too small a result when its mask is larger than its input.

It takes the result's shape from its first operand. So do `masked_fill`, `addcdiv` and `polar`,
which raise. In git v5.3.4 the backward pass of a mean or summed `mse_loss` takes its one gradient
for the first of many, and reads on beyond it.

The patch expands the first operand to the common shape, and runs the same kernel.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import operators
from ..call import Call

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def the_mask_must_fit_the_input(module: ModuleType) -> bool:
    faulty = "assert broadcastable_to(mask.shape, inp.shape)"
    return patch.finds("flag_gems.ops.masked_fill", "masked_fill", faulty=faulty)


def is_outgrown(first: Any, other: Any) -> bool:
    return other.ndim > first.ndim or (1 in first.shape and stretches(first.shape, other.shape))


def stretches(shape: Any, others: Any) -> bool:
    return any(size == 1 != wanted for size, wanted in zip(shape[::-1], others[::-1], strict=False))


def expanded(operands: int) -> operators.Remedy:
    def with_first_expanded(call: Call) -> Any:
        import torch

        return call.run({0: torch.broadcast_tensors(*call.values[:operands])[0]})

    return with_first_expanded


operators.fix(
    patch,
    {
        "addcdiv.addcdiv": (lambda x, a, b: is_outgrown(x, a) or is_outgrown(x, b), expanded(3)),
        "masked_fill.masked_fill": (is_outgrown, expanded(2)),
        "masked_scatter.masked_scatter": (is_outgrown, expanded(2)),
        "polar.polar": (is_outgrown, expanded(2)),
    },
)


def differ_in_shape(gradient: Any, x: Any) -> bool:
    return bool(gradient.shape != x.shape)


def with_gradient_for_each_element(call: Call) -> Any:
    return call.run({0: call[0].expand(call[1].shape).contiguous()})


REDUCED_LOSS = differ_in_shape, with_gradient_for_each_element
operators.fix(
    patch,
    {
        "addbmm.addbmm": (
            lambda bias, a, b: bias.shape != (a.shape[1], b.shape[2]),
            lambda call: call.run({0: call[0].expand(call[1].shape[1], call[2].shape[2])}),
        ),
        "mse_loss_backward.mse_loss_backward": REDUCED_LOSS,
        "soft_margin_loss_backward.soft_margin_loss_backward": REDUCED_LOSS,
    },
    since="5.3.4",
)
