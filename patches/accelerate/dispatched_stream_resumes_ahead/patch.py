"""On several ranks, a stateful loader of a stream silently skips rows after a resume.

The first rank reads the next step's batches ahead, one for each rank, and takes the state before
the last of them. It then sets its counters back, but not the state of the stream or of the workers.

The patch takes the state before the first of those batches, so nothing has to be set back.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")


@patch.probe
def takes_the_state_for_each_batch(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "DataLoaderDispatcher._fetch_batches",
        faulty="self._update_state_dict() batches.append(next(iterator))",
    )


@patch.after("accelerate.data_loader")
def take_the_state_first(module: ModuleType) -> None:
    def dispatches_with_state(loader: Any, *iterator: Any) -> bool:
        is_dispatcher = issubclass(type(loader), module.DataLoaderDispatcher)
        return is_dispatcher and loader.use_stateful_dataloader and loader.state.num_processes > 1

    @patch.wrap(module.DataLoaderDispatcher, "_fetch_batches", when=dispatches_with_state)
    def fetch_batches(original: Any, loader: Any, iterator: Any) -> Any:
        loader._update_state_dict()
        state = loader.dl_state_dict
        fetched = original(loader, iterator)
        loader.dl_state_dict = state
        return fetched

    @patch.wrap(
        module.DataLoaderAdapter, "adjust_state_dict_for_prefetch", when=dispatches_with_state
    )
    def leave_alone(original: Any, loader: Any) -> None:
        pass
