"""A stream in torchdata's `StatefulDataLoader` silently loses a batch at each resume.

Lightning reads a loader without a length one batch ahead, to know which batch is the last. The
checkpoint gets the loader's state as it is then. The resume oracle found it.

The patch copies the state before each such read, and saves that copy. Loaders of other kinds are
left alone, since their `state_dict` may be too slow to call in every step.
"""

from __future__ import annotations

import copy
import weakref
from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH
from ..resuming import is_of_torchdata

patch = Patch(kind="wrong-result", affects=">=2.5.2")

# By combined loader that has been read ahead, its states before that read.
STATES: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()


@patch.probe
def saves_the_state_as_it_is(module: ModuleType) -> bool:
    return patch.finds(
        f"{PYTORCH}.loops.fit_loop",
        "_FitLoop.on_save_checkpoint",
        faulty="loader_states := self._combined_loader._state_dicts()",
    )


def reads_a_stream_ahead(fetcher: Any) -> bool:
    if not fetcher.batches:
        return False
    loaders = [each for each in fetcher.combined_loader.flattened if hasattr(each, "state_dict")]
    return bool(loaders) and all(map(is_of_torchdata, loaders))


def has_earlier_states(loader: Any) -> bool:
    return loader in STATES


@patch.after(f"{PYTORCH}.loops.fetchers")
def keep_the_earlier_states(module: ModuleType) -> None:
    @patch.wrap(module._PrefetchDataFetcher, "__next__", when=reads_a_stream_ahead)
    def next_batch(original: Any, fetcher: Any) -> Any:
        loader = fetcher.combined_loader
        STATES.pop(loader, None)
        states = copy.deepcopy(loader._state_dicts())
        batch = original(fetcher)
        if fetcher.batches:
            STATES[loader] = states
        return batch

    @patch.wrap(module.CombinedLoader, "__iter__", when=has_earlier_states)
    def begin(original: Any, loader: Any) -> Any:
        del STATES[loader]
        return original(loader)

    @patch.wrap(module.CombinedLoader, "_state_dicts", when=has_earlier_states)
    def state_dicts(original: Any, loader: Any) -> list[Any]:
        return STATES[loader]

    patch.watch(module.CombinedLoader, "_state_dicts", when=has_earlier_states)
