"""A run that was saved after an epoch's last batch does not begin the next epoch properly.

With `max_steps`, it goes back into the finished epoch, trains a batch too many if there is no
validation, and steps the epoch's schedulers again. If it was saved in `on_train_batch_end`, the
next epoch gets no `on_train_epoch_start`, and with a stream it ends after one batch.

The patch closes the finished epoch, as Lightning does for an epoch's checkpoint without
`max_steps`.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH
from ..resuming import was_saved_between_epochs

patch = Patch(
    kind="wrong-result",
    affects=">=2.5.2",
    upstream="https://github.com/Lightning-AI/pytorch-lightning/issues/19617",
)


@patch.probe
def restarts_any_run_with_max_steps(module: ModuleType) -> bool:
    return patch.finds(module, "_FitLoop", faulty="or self._iteration_based_training()")


def restarts_a_finished_epoch(loop: Any) -> bool:
    return bool(loop.restarting and was_saved_between_epochs(loop))


@patch.after(f"{PYTORCH}.loops.fit_loop")
def close_the_epoch(module: ModuleType) -> None:
    @patch.wrap(module._FitLoop, "reset", when=restarts_a_finished_epoch)
    def reset(original: Any, loop: Any) -> None:
        original(loop)
        epochs, inner = loop.epoch_progress, loop.epoch_loop
        if epochs.total.completed < epochs.total.processed:
            epochs.increment_completed()
        if inner.restarted_on_train_batch_end:
            inner.batch_progress.increment_completed()
            inner._batches_that_stepped += not inner._should_accumulate()
        # The fit loop's own setter would keep this true under `max_steps`.
        module._Loop.restarting.fset(loop, False)
        for each in (loop, inner, inner.val_loop):
            each.reset_restart_stage()
