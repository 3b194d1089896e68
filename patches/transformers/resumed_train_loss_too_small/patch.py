"""After a resume, `Trainer` silently reports a `train_loss` that is too small.

It sums the losses since the resume, and divides by all steps since the run began.

The patch divides by the steps since the resume.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<5.19")

FIXED = "max(num_steps_trained,"


def first_step(self: Any) -> int:
    return int(vars(self).get("_autopatch_first_step", 0))


patch.edit(
    "transformers.trainer",
    "self._total_loss_scalar = 0.0",
    "self._total_loss_scalar = 0.0; self._autopatch_first_step = self.state.global_step",
    fixed=FIXED,
)
patch.edit(
    "transformers.trainer",
    "effective_global_step = max(self.state.global_step",
    "effective_global_step = max(self.state.global_step - _first_step(self)",
    fixed=FIXED,
    names={"_first_step": first_step},
    when=first_step,
)
