"""With a warm-up of zero steps, `SequentialLR` applies the warm-up factor all the same.

It always takes the initial step of its first scheduler, even if the first milestone is 0. A
following `ExponentialLR` or `CosineAnnealingLR` then stays too low by that factor for the whole
run.

The patch takes the initial step of the scheduler that is active at step 0.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.13",
    upstream="https://github.com/pytorch/pytorch/issues/185872",
)

patch.edit(
    "torch.optim.lr_scheduler",
    "self._schedulers[0]._initial_step()",
    "self._schedulers[bisect_right(milestones, 0)]._initial_step()",
    within="SequentialLR.__init__",
    fixed="bisect_right(self._milestones, 0)",
    when=lambda milestones: 0 in milestones,
)
patch.edit(
    "torch.optim.lr_scheduler",
    "schedulers[0].get_last_lr()",
    "schedulers[bisect_right(milestones, 0)].get_last_lr()",
    within="SequentialLR.__init__",
    fixed="bisect_right(self._milestones, 0)",
)
