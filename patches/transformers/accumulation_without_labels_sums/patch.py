"""`Trainer` silently sums accumulated losses if the batches have no `labels`.

It leaves the division to any model whose `forward` takes `**kwargs`, but without `labels` it has no
count to give that model. Loss and gradients are `gradient_accumulation_steps` times too large.

The patch divides where there is no count.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<4.53")


def is_not_divided(self: Any, num_items_in_batch: Any) -> bool:
    is_left_to_the_model = self.model_accepts_loss_kwargs and self.compute_loss_func is None
    accumulates = self.args.gradient_accumulation_steps > 1
    return bool(is_left_to_the_model and accumulates and num_items_in_batch is None)


patch.edit(
    "transformers.trainer",
    "if not self.model_accepts_loss_kwargs and",
    "if (num_items_in_batch is None or not self.model_accepts_loss_kwargs) and",
    within="Trainer.training_step",
    fixed=("or num_items_in_batch is None", "num_items_in_batch is not None"),
    when=is_not_divided,
)
