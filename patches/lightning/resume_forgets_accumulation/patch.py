"""After a resume within an epoch, `GradientAccumulationScheduler` silently stops accumulating.

It sets the factor in `on_train_epoch_start`, which a resumed epoch does not call again. Until that
epoch ends, every batch is a step. It was found by reading what a resumed epoch leaves out.

The patch sets the epoch's factor when such a run starts.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(kind="wrong-result", affects=">=2.5.2")


@patch.probe
def sets_the_factor_once(module: ModuleType) -> bool:
    code = patch.source(module, "GradientAccumulationScheduler")
    return code.count("trainer.accumulate_grad_batches=") == 1


def misses_the_epoch_start(callback: Any, trainer: Any, pl_module: Any) -> bool:
    loop = trainer.fit_loop
    is_under_way = loop.restarted_mid_epoch or loop.restarted_on_epoch_end
    return bool(is_under_way and callback.get_accumulate_grad_batches(trainer.current_epoch) != 1)


@patch.after(f"{PYTORCH}.callbacks.gradient_accumulation_scheduler")
def set_the_factor(module: ModuleType) -> None:
    @patch.wrap(module.GradientAccumulationScheduler, "on_train_start", when=misses_the_epoch_start)
    def on_train_start(original: Any, callback: Any, trainer: Any, pl_module: Any) -> None:
        original(callback, trainer, pl_module)
        trainer.accumulate_grad_batches = callback.get_accumulate_grad_batches(
            trainer.current_epoch
        )
