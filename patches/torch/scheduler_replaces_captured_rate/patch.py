"""Two schedulers never reach an optimizer step that was captured in a CUDA graph.

`ReduceLROnPlateau` and `CosineAnnealingWarmRestarts` put a new object in the place of a group's
learning-rate tensor, where the other schedulers fill it. The graph goes on reading the old tensor,
so the rate that is logged falls and the rate that is used does not. It was found by comparing the
schedulers of 2.9 with those of 2.13.

The patch fills the tensor, for groups with `capturable=True` only.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import learning_rates

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
)


def may_be_captured(param_group: dict[str, Any]) -> bool:
    return bool(param_group.get("capturable")) and hasattr(param_group["lr"], "fill_")


def schedule_rate(group: dict[str, Any], rate: Any) -> None:
    if may_be_captured(group):
        learning_rates.set_rate(group, rate)
    else:
        group["lr"] = rate


for method, rate in (
    ("ReduceLROnPlateau._reduce_lr", "new_lr"),
    ("CosineAnnealingWarmRestarts.step", "lr"),
):
    patch.edit(
        "torch.optim.lr_scheduler",
        f'param_group["lr"] = {rate}',
        f"_schedule_rate(param_group, {rate})",
        within=method,
        fixed="_update_param_group_val(",
        names={"_schedule_rate": schedule_rate},
        when=may_be_captured,
    )
