"""With `save_strategy="best"`, `load_best_model_at_end` silently keeps the last weights.

That strategy saves each best checkpoint, but never records it as `best_model_checkpoint`.

The patch records it.
"""

from __future__ import annotations

import os
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.50,<5.4")


def saves_the_best(self: Any) -> bool:
    return bool(self.args.save_strategy == "best")


def record_the_best(trainer: Any, trial: Any) -> None:
    """The checkpoint is written right after this."""
    if saves_the_best(trainer):
        state, folder = trainer.state, trainer._get_output_dir(trial=trial)
        state.best_global_step = state.global_step
        state.best_model_checkpoint = os.path.join(folder, f"checkpoint-{state.global_step}")


patch.edit(
    "transformers.trainer",
    "is_new_best_metric = True",
    "is_new_best_metric = True; _record_the_best(self, trial)",
    within="Trainer._determine_best_metric",
    fixed=("SaveStrategy.BEST", "best_model_checkpoint ="),
    names={"_record_the_best": record_the_best},
    when=saves_the_best,
)
