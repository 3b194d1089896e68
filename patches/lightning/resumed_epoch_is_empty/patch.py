"""A resumable loader that was saved after its last batch silently loses the whole next epoch.

Lightning gives the new epoch the loader's old state, in which nothing is left. The resume oracle
found it.

If the first epoch after a resume ends before its first batch, the patch starts the loader again.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH
from ..resuming import is_resumed

patch = Patch(kind="wrong-result", affects=">=2.5.2")


@patch.probe
def loads_any_state(module: ModuleType) -> bool:
    return patch.finds(
        f"{PYTORCH}.loops.fit_loop",
        "_FitLoop._load_combined_loader_states",
        faulty="if not self.restarting or not self._combined_loader_states_to_load or",
    )


def begins_with_a_loaded_state(loop: Any, fetcher: Any) -> bool:
    return (
        is_resumed(loop.trainer.fit_loop)
        and loop.batch_progress.current.ready == 0
        and any(hasattr(loader, "state_dict") for loader in fetcher.combined_loader.flattened)
    )


@patch.after(f"{PYTORCH}.loops.training_epoch_loop")
def start_again(module: ModuleType) -> None:
    @patch.wrap(module._TrainingEpochLoop, "advance", when=begins_with_a_loaded_state)
    def advance(original: Any, loop: Any, fetcher: Any) -> None:
        try:
            original(loop, fetcher)
        except StopIteration:
            if loop.batch_progress.current.ready:  # A hook has ended the epoch.
                raise
            iter(fetcher)
            original(loop, fetcher)
