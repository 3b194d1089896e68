"""`ReduceLROnPlateau` silently misses an epoch at each resume.

An epoch's checkpoint is written before that scheduler's step, and an epoch that was resumed takes
none. A job that is stopped after every epoch never lowers its rate. It was found by reading the end
of an epoch.

The patch saves the monitored values in an epoch's checkpoint, and takes the step when the run goes
on. An epoch that was resumed takes its step if its values have been logged.
"""

from __future__ import annotations

import weakref
from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(kind="wrong-result", affects=">=2.5.2")

KEY = "autopatch_plateau_values"

# By fit loop, the values for the step that its checkpoint still lacks.
LOADED: weakref.WeakKeyDictionary[Any, dict[str, float]] = weakref.WeakKeyDictionary()


def has_logged_its_values(loop: Any) -> bool:
    # Reading the metrics can reduce them over the ranks, so only a run with a plateau does.
    names = monitored(loop)
    return bool(names) and all(name in loop.trainer.callback_metrics for name in names)


def monitored(loop: Any) -> list[str]:
    if not loop.trainer.lightning_module.automatic_optimization:
        return []
    configs = loop.trainer.lr_scheduler_configs
    return [each.monitor for each in configs if each.reduce_on_plateau and each.interval == "epoch"]


def misses_its_step(self: Any) -> bool:
    return bool(self.restarted_mid_epoch and has_logged_its_values(self))


for old, new in [
    ("if not self.restarting and", "if (not self.restarting or _misses_its_step(self)) and"),
    ("update_plateau_schedulers=not self.restarting", "update_plateau_schedulers=True"),
]:
    patch.edit(
        f"{PYTORCH}.loops.fit_loop",
        old,
        new,
        within="_FitLoop.on_advance_end",
        names={"_misses_its_step": misses_its_step},
        when=misses_its_step,
    )


def is_before_the_step(loop: Any) -> bool:
    epochs = loop.epoch_progress.total
    return bool(
        epochs.completed < epochs.processed
        and loop.epoch_loop._num_ready_batches_reached()
        and has_logged_its_values(loop)
    )


def owes_a_step(loop: Any) -> bool:
    values = LOADED.get(loop, {})
    return bool(values) and set(monitored(loop)) == set(values)


@patch.after(f"{PYTORCH}.loops.fit_loop")
def carry_the_step_over(module: ModuleType) -> None:
    @patch.wrap(module._FitLoop, "on_save_checkpoint", when=is_before_the_step)
    def save(original: Any, loop: Any) -> Any:
        values = loop.trainer.callback_metrics
        return original(loop) | {KEY: {name: float(values[name]) for name in monitored(loop)}}

    @patch.wrap(module._FitLoop, "on_load_checkpoint")
    def load(original: Any, loop: Any, state_dict: Any) -> None:
        LOADED[loop] = state_dict.get(KEY, {})
        original(loop, state_dict)

    @patch.wrap(module._FitLoop, "reset", when=owes_a_step)
    def reset(original: Any, loop: Any) -> None:
        import torch

        values, metrics = LOADED.pop(loop), loop.trainer.callback_metrics
        for name, value in values.items():
            metrics[name] = torch.tensor(value, dtype=torch.float64, device="cpu")
        loop.epoch_loop.update_lr_schedulers("epoch", update_plateau_schedulers=True)
        for name in values:
            del metrics[name]
        original(loop)

    patch.watch(module._FitLoop, "reset", when=owes_a_step)
