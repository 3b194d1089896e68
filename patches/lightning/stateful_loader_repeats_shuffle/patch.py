"""After a resume at an epoch's end, torchdata's `StatefulDataLoader` repeats its first orders.

Its sampler has a generator of its own. The checkpoint holds that generator's state, but Lightning
loads a loader's state only within an epoch or under `max_steps`. The resume oracle found it.

Between epochs, the patch lets such a loader take its state up and then begin anew, as it does in an
unbroken run. That starts its workers once more. A state that no longer fits, as with another number
of workers, is dropped. A stream gets only a finished state that Lightning would have loaded too.
"""

from __future__ import annotations

import contextlib
from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH
from ..resuming import is_of_torchdata, was_saved_between_epochs

patch = Patch(kind="wrong-result", affects=">=2.5.2")


@patch.probe
def loads_only_on_a_restart(module: ModuleType) -> bool:
    return patch.finds(
        module, "_FitLoop._load_combined_loader_states", faulty="if not self.restarting or"
    )


def stateful_loaders(loop: Any) -> list[Any]:
    return [each for each in loop._combined_loader.flattened if hasattr(each, "state_dict")]


def has_states_of_a_finished_epoch(loop: Any) -> bool:
    states = loop._combined_loader_states_to_load
    if not states or loop._combined_loader is None or not was_saved_between_epochs(loop):
        return False
    from torch.utils.data import IterableDataset

    loaders = stateful_loaders(loop)
    return len(loaders) == len(states) and all(
        is_of_torchdata(loader)
        and (
            not isinstance(loader.dataset, IterableDataset)
            or (loop.restarting and state.get("_iterator_finished"))
        )
        for loader, state in zip(loaders, states, strict=True)
    )


def take_up_the_states(loop: Any) -> None:
    import torch

    states, loop._combined_loader_states_to_load = loop._combined_loader_states_to_load, []
    for loader, state in zip(stateful_loaders(loop), states, strict=True):
        loader.load_state_dict(state)
        # Making an iterator applies the state. It also draws a seed, which an unbroken run doesn't.
        with torch.random.fork_rng(devices=[]), contextlib.suppress(Exception):
            loader._iterator = loader._get_iterator()
        loader.next_iter_state = None


@patch.after(f"{PYTORCH}.loops.fit_loop")
def load_between_epochs(module: ModuleType) -> None:
    guard = has_states_of_a_finished_epoch

    @patch.wrap(module._FitLoop, "_load_combined_loader_states", when=guard)
    def load_states(original: Any, loop: Any) -> None:
        take_up_the_states(loop)

    # The states still wait here if `estimated_stepping_batches` has set the data up early.
    @patch.wrap(module._FitLoop, "reset", when=guard)
    def reset(original: Any, loop: Any) -> None:
        take_up_the_states(loop)
        if loop._data_fetcher.iterator is not None:
            iter(loop._data_fetcher)
        original(loop)
