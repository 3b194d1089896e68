"""A schedule that is resumed with `last_epoch` can lower the learning rate twice for one epoch.

A new scheduler applies its factor to the optimizer's current rate, although a checkpoint that was
saved after `scheduler.step()` has that factor already. The rate stays too low for the rest of the
run: with `ExponentialLR` and others before 2.8, and with `StepLR` and `MultiStepLR` at a milestone.
It was found by resuming a schedule at each epoch.

The patch keeps a rate that the schedule's closed form gives for the resumed epoch. An optimizer
that was saved before `scheduler.step()` has another rate, and is stepped as before.
"""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import learning_rates

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
)


def is_close(rate: Any, other: Any) -> bool:
    return math.isclose(float(rate), float(other), rel_tol=1e-9 if type(rate) is float else 1e-6)


def rates_to_keep(self: Any) -> dict[int, float]:
    """By group, the rates that are right for the resumed epoch, and that a step would change."""
    import copy

    # A subclass with a formula of its own inherits a closed form that is not its own.
    owner = next(kind for kind in type(self).__mro__ if "get_lr" in vars(kind))
    if self.last_epoch < 0 or "_get_closed_form_lr" not in vars(owner):
        return {}
    ahead = copy.copy(self)
    vars(ahead).update(last_epoch=self.last_epoch + 1, _step_count=1, _is_initial=True)
    ahead._get_lr_called_within_step = True
    stepped, right = ahead.get_lr(), ahead._get_closed_form_lr()
    return {
        index: float(group["lr"])
        for index, group in enumerate(self.optimizer.param_groups)
        if is_close(group["lr"], right[index]) and not is_close(stepped[index], right[index])
    }


@patch.probe
def applies_a_factor_again(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "MultiStepLR.get_lr",
        faulty="if self.last_epoch not in self.milestones:",
        fixed="_is_initial",
    )


@patch.after("torch.optim.lr_scheduler")
def keep_a_rate_that_is_right(module: ModuleType) -> None:
    @patch.wrap(module.LRScheduler, "_initial_step", when=rates_to_keep)
    def _initial_step(original: Any, /, self: Any) -> None:
        kept = rates_to_keep(self)
        original(self)
        for index, rate in kept.items():
            group = self.optimizer.param_groups[index]
            learning_rates.set_rate(group, rate)
            self._last_lr[index] = group["lr"].clone() if hasattr(group["lr"], "clone") else rate
