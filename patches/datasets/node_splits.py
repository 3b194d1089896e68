"""Keeps a split by node when streams are combined."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch


def are_split_alike(streams: Any, *others: Any, **options: Any) -> bool:
    # Side by side, the shards of two streams need not hold the same rows.
    if options.get("axis") or not streams[0]._distributed:
        return False
    return all(each._distributed == streams[0]._distributed for each in streams)


def is_lost(patch: Patch, module: ModuleType, function: str) -> bool:
    return patch.finds(module, function, faulty="._ex_iterable", fixed="._distributed")


def keep(patch: Patch, module: ModuleType, function: str) -> None:
    @patch.wrap(module, function, when=are_split_alike)
    def combine(original: Any, streams: Any, *args: Any, **kwargs: Any) -> Any:
        combined = original(streams, *args, **kwargs)
        combined._distributed = streams[0]._distributed
        combined._prepare_ex_iterable_for_iteration()  # This renews what `state_dict` returns.
        return combined
