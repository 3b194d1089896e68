"""With gradient accumulation, `Trainer` silently leaves out the last batches of each epoch.

It computes the size of the last group from the number of samples, and not of batches.

The patch computes it from the batches.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<4.52")


def is_too_short(num_examples: int, steps_in_epoch: int, args: Any) -> bool:
    size = args.gradient_accumulation_steps
    return bool(0 < num_examples % size < steps_in_epoch % size)


patch.edit(
    "transformers.trainer",
    "remainder = num_examples %",
    "remainder = steps_in_epoch %",
    when=is_too_short,
)
