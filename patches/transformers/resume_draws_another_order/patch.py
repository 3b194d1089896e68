"""`Trainer`, resumed within an epoch, silently skips the start of another order.

A sampler that draws from the global random state, such as that of `group_by_length` or a
`WeightedRandomSampler`, draws before the checkpoint's state is loaded. That state would be too late
in any case. The rest of the epoch repeats some samples and leaves out others.

The patch saves the random state of the epoch's start beside the checkpoint's, and draws the order
from it. A checkpoint that was saved without the patch loads as before.
"""

from __future__ import annotations

import random
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48")

MODULE = "transformers.trainer"
KEY = "autopatch_epoch_start"


def begin_epoch(trainer: Any, checkpoint: str | None) -> None:
    """`checkpoint` is the one from which this epoch is resumed. Trainer loads it again later."""
    import numpy
    import torch

    states = random.getstate(), numpy.random.get_state(), torch.get_rng_state()
    if checkpoint:
        trainer._autopatch_loaded_start = None
        trainer._load_rng_state(checkpoint)
        states = trainer._autopatch_loaded_start or states
        random.setstate(states[0])
        numpy.random.set_state(states[1])
        torch.set_rng_state(states[2])
    trainer._autopatch_epoch_start = states


def draws_from_the_global_state(self: Any, rng_to_sync: bool) -> bool:
    from accelerate.data_loader import SeedableRandomSampler
    from torch.utils.data import SequentialSampler

    sampler = self.callback_handler.train_dataloader.batch_sampler
    while hasattr(sampler, "batch_sampler"):
        sampler = sampler.batch_sampler
    sampler = getattr(sampler, "sampler", sampler)
    is_seeded = isinstance(sampler, (SeedableRandomSampler, SequentialSampler))
    return rng_to_sync and hasattr(sampler, "__len__") and not is_seeded


patch.edit(
    MODULE,
    "epoch_iterator = iter(",
    "_begin_epoch(self, resume_from_checkpoint if rng_to_sync else None); epoch_iterator = iter(",
    names={"_begin_epoch": begin_epoch},
    when=draws_from_the_global_state,
)
patch.edit(
    MODULE,
    '"python": random.getstate(),',
    f'"python": random.getstate(), "{KEY}": getattr(self, "_autopatch_epoch_start", None),',
)
patch.edit(
    MODULE,
    "random.setstate(",
    f'self._autopatch_loaded_start = checkpoint_rng_state.get("{KEY}"); random.setstate(',
)
