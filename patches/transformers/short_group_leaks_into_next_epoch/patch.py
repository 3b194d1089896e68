"""`Trainer` silently makes no update from a short accumulation group, and adds it to the next one.

It finds an epoch's last batch by counting. A stream without a length has no count, and before 4.57
the count of a resumed epoch leaves out the skipped batches. The group's gradients stay, so the next
epoch's first update is too large, or they are lost at the end of the run.

The patch makes an update after the last batch of every group.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<5.27")


def is_left_over(self: Any, i: int, batch_samples: Any, step: int, steps_in_epoch: int) -> bool:
    is_counted = (step + 1) % self.args.gradient_accumulation_steps == 0
    return i + 1 == len(batch_samples) and not (is_counted or step + 1 == steps_in_epoch)


patch.edit(
    "transformers.trainer",
    "(step + 1) == steps_in_epoch",
    "(step + 1) == steps_in_epoch or i + 1 == len(batch_samples)",
    fixed="if i == len(batch_samples) - 1: do_sync_step",
    when=is_left_over,
)
