"""Resumed twice in one epoch, a `StatefulDataLoader` silently skips rows of a stream without state.

It finds its place by reading the saved number of batches again, and counts those on top of the
saved number. The next state then has twice the count. The resume oracle found it.

The patch counts them from zero.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.11")


def batches_to_replay(iterator: Any) -> range:
    count, iterator._num_yielded = iterator._num_yielded, 0
    return range(count)


for method in (
    "_StatefulSingleProcessDataLoaderIter.load_state_dict",
    "_StatefulMultiProcessingDataLoaderIter.__init__",
):
    patch.edit(
        "torchdata.stateful_dataloader.stateful_dataloader",
        "range(self._num_yielded)",
        "_batches_to_replay(self)",
        within=method,
        names={"_batches_to_replay": batches_to_replay},
        when=lambda: True,
    )
