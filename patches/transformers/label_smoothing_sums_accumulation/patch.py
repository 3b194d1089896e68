"""With label smoothing, `Trainer` silently sums accumulated losses.

A model that takes `**kwargs` is trusted to divide by the labels of the whole group, but the
smoothed loss is `Trainer`'s own, and a mean over one batch. Loss and gradients are too large by the
number of batches, and with `average_tokens_across_devices` by the number of ranks too.

The patch weights each batch's loss by its share of the labels. It leaves `DataParallel` alone.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<5.15")


def share(self: Any, labels: Any, num_items_in_batch: Any) -> Any:
    if num_items_in_batch is None or not self.model_accepts_loss_kwargs or self.args.n_gpu > 1:
        return 1
    # The labels are counted as they were for the whole group.
    counted = labels[..., 1:] if getattr(self, "_loss_shifts_labels", False) else labels
    return counted.ne(-100).sum() / num_items_in_batch


def weighted(loss: Any, weight: Any) -> Any:
    return loss if isinstance(weight, int) else loss * weight.to(loss.device)


for call in (
    "self.label_smoother(outputs, labels)",
    "self.label_smoother(outputs, labels, shift_labels=True)",
):
    patch.edit(
        "transformers.trainer",
        call,
        f"_weighted({call}, _share(self, labels, num_items_in_batch))",
        within="Trainer.compute_loss",
        fixed="shift_labels=True, num_items_in_batch",
        names={"_weighted": weighted, "_share": share},
        when=lambda self, labels, num_items_in_batch: share(self, labels, num_items_in_batch) != 1,
    )
