"""Questions about a fit loop that has been loaded from a checkpoint."""

from __future__ import annotations

import sys
from typing import Any


def is_resumed(loop: Any) -> bool:
    """True during the first epoch after a resume. The tuner loads a loop that has not begun."""
    return bool(loop._loaded_from_state_dict and loop.epoch_progress.total.ready)


def was_saved_between_epochs(loop: Any) -> bool:
    """Whether the next thing to do is a new epoch. It can tell until the loop's `reset` has run."""
    epochs, batches = loop.epoch_progress.total, loop.epoch_loop.batch_progress
    if not (is_resumed(loop) and batches.is_last_batch and epochs.started == epochs.ready):
        return False
    # Lightning passes over the rest of an epoch that was saved in its last `on_train_batch_end`.
    in_last_batch = (
        epochs.completed == epochs.processed == epochs.ready - 1
        and batches.total.ready == batches.total.started == batches.total.processed
        and batches.total.completed == batches.total.processed - 1
    )
    return bool(in_last_batch or epochs.processed == epochs.ready)


def is_of_torchdata(loader: Any) -> bool:
    module = sys.modules.get("torchdata.stateful_dataloader")
    return module is not None and isinstance(loader, module.StatefulDataLoader)
