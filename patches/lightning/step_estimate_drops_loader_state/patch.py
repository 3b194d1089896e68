"""A resumable loader silently starts over if the model asks for `estimated_stepping_batches`.

`configure_optimizers` asks before the loop is restored, and that sets the data up. The step that
would load the loader's state then returns early, so the epoch's first batches take its last ones'
place.

The patch loads a state that is still waiting when the loop begins.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(
    kind="wrong-result",
    affects=">=2.5.2",
    upstream="https://github.com/Lightning-AI/pytorch-lightning/issues/20550",
)


@patch.probe
def returns_before_loading(module: ModuleType) -> bool:
    return patch.finds(
        module, "_FitLoop.setup_data", faulty="and not self._should_reload_train_dl: return"
    )


def state_is_waiting(loop: Any) -> bool:
    has_loader = loop._combined_loader is not None
    return bool(loop.restarting and loop._combined_loader_states_to_load and has_loader)


@patch.after(f"{PYTORCH}.loops.fit_loop")
def load_it_late(module: ModuleType) -> None:
    @patch.wrap(module._FitLoop, "reset", when=state_is_waiting)
    def reset(original: Any, loop: Any) -> None:
        loop._load_combined_loader_states()
        if loop._data_fetcher.iterator is not None:
            iter(loop._data_fetcher)
        original(loop)
