"""`Trainer`, resumed after a stream's first pass, silently goes back to the second, or stops.

For data without a length it takes every step so far to lie in the first epoch, and skips that whole
epoch. From 4.57 it then starts the second epoch anew, whichever it had reached. Before, it takes
the stream for empty and ends the run.

The patch reads the epoch and the place within it from the checkpoint's `epoch`.
"""

from __future__ import annotations

import math
import sys
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48")

MODULE = "transformers.trainer"


def is_past_the_first_pass(self: Any, num_train_epochs: int) -> bool:
    state = self.state
    has_no_length = num_train_epochs == sys.maxsize
    return has_no_length and (state.epoch or 0) > 1 and state.global_step < self.args.max_steps


def place(trainer: Any, num_train_epochs: int, epoch: int, batches: int) -> tuple[int, int]:
    """Without a length, the fraction of `epoch` is the epoch's batches over all planned batches."""
    if not is_past_the_first_pass(trainer, num_train_epochs):
        return epoch, batches
    state = trainer.state
    epoch = math.ceil(state.epoch) - 1
    planned = state.max_steps * trainer.args.gradient_accumulation_steps
    return epoch, round((state.epoch - epoch) * planned)


def was_read_to_its_end(trainer: Any, checkpoint: Any) -> bool:
    """`checkpoint` is given if an epoch was resumed and no batch was left to load its state."""
    if checkpoint:
        trainer._load_rng_state(checkpoint)
    return bool(checkpoint)


BATCHES = "steps_trained_in_current_epoch"
MOVE = f"; epochs_trained, {BATCHES} = _place(self, num_train_epochs, epochs_trained, {BATCHES})"
BEFORE_5_3 = f"{BATCHES} *= args.gradient_accumulation_steps"
FROM_5_3 = f"{BATCHES} *= self.args.gradient_accumulation_steps"

patch.edit(
    MODULE, BEFORE_5_3, BEFORE_5_3 + MOVE, names={"_place": place}, when=is_past_the_first_pass
).otherwise(MODULE, FROM_5_3, FROM_5_3 + MOVE, names={"_place": place}, when=is_past_the_first_pass)
patch.edit(
    MODULE,
    "if step < 0:",
    "if step < 0 and not _was_read_to_its_end(self, rng_to_sync and resume_from_checkpoint):",
    names={"_was_read_to_its_end": was_read_to_its_end},
    when=lambda step, rng_to_sync: step < 0 and rng_to_sync,
)
