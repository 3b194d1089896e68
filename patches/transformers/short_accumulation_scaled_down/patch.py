"""`Trainer` silently shrinks the update of an epoch's last, shorter accumulation group.

Where the model returns a mean, each loss is divided by `gradient_accumulation_steps`, and not by
the number of batches in its group. A batch left over from groups of four counts a quarter.

The patch divides by the size of the group.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.48,<4.55",
    upstream="https://github.com/huggingface/transformers/pull/39659",
)

SIZE = "_autopatch_group_size"


def as_a_group(trainer: Any, batches: list[Any]) -> Iterator[Any]:
    vars(trainer)[SIZE] = len(batches)
    try:
        yield from batches
    finally:
        vars(trainer).pop(SIZE, None)


def group_size(trainer: Any) -> int:
    """A subclass with a loop of its own calls `training_step` outside any group."""
    return int(vars(trainer).get(SIZE, trainer.args.gradient_accumulation_steps))


patch.edit(
    "transformers.trainer",
    "enumerate(batch_samples)",
    "enumerate(_as_a_group(self, batch_samples))",
    fixed="current_gradient_accumulation_steps",
    names={"_as_a_group": as_a_group},
)
patch.edit(
    "transformers.trainer",
    "loss / self.args.gradient_accumulation_steps",
    "loss / _group_size(self)",
    fixed="current_gradient_accumulation_steps",
    names={"_group_size": group_size},
    when=lambda self: group_size(self) != self.args.gradient_accumulation_steps,
)
