"""With loader workers, the first epoch after a resume silently has the order of epoch 0.

The fit loop makes the iterator, whose workers fetch ahead, before the sampler is told the restored
epoch and before `on_train_epoch_start`. 2.5.2 makes a second iterator, unless the checkpoint is
from a batch's end or `max_steps` is set.

On a resume, the patch makes the iterator once, where every later epoch makes its own.
"""

from __future__ import annotations

import sys
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH
from ..resuming import is_resumed

patch = Patch(
    kind="wrong-result",
    affects=">=2.5.2",
    upstream="https://github.com/Lightning-AI/pytorch-lightning/issues/21938",
)


def start_unless_resuming(loop: Any) -> None:
    # `estimated_stepping_batches` sets the data up while the checkpoint is still being restored.
    if not (is_resumed(loop) or loop.trainer._checkpoint_connector._loaded_checkpoint):
        iter(loop._data_fetcher)
        return
    # The combined loader tells its length only through an iterator, which need not have begun.
    loader = loop._combined_loader
    modes = sys.modules[f"{PYTORCH}.utilities.combined_loader"]._SUPPORTED_MODES
    loader._iterator = modes[loader._mode]["iterator"](loader.flattened, loader._limits)


def reads_ahead_in_a_later_epoch(self: Any) -> bool:
    loop = self.trainer.fit_loop
    return (
        is_resumed(loop)
        and self.trainer.current_epoch > 0
        and any(
            getattr(loader, "num_workers", 0) or hasattr(loader, "state_dict")
            for loader in loop._combined_loader.flattened
        )
    )


patch.edit(
    f"{PYTORCH}.loops.fit_loop",
    "iter(self._data_fetcher)",
    "_start_unless_resuming(self)",
    within="_FitLoop.setup_data",
    names={"_start_unless_resuming": start_unless_resuming},
)
patch.edit(
    f"{PYTORCH}.loops.training_epoch_loop",
    "if self.trainer.current_epoch > 0 and not",
    "if data_fetcher.iterator is None or self.trainer.current_epoch > 0 and not",
    within="_TrainingEpochLoop.on_run_start",
    when=reads_ahead_in_a_later_epoch,
)
