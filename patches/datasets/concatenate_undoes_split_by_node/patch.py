"""`concatenate_datasets` silently drops a split by node, so every rank trains on all the rows.

`split_dataset_by_node` only marks a stream, and the joined stream is built without the mark.

The patch keeps it if all the streams were split alike and are joined end to end.
"""

from __future__ import annotations

from types import ModuleType

from autopatch import Patch

from .. import node_splits

patch = Patch(kind="wrong-result", affects=">=4.0,<5.2")

FUNCTION = "_concatenate_iterable_datasets"


@patch.probe
def drops_the_split(module: ModuleType) -> bool:
    return node_splits.is_lost(patch, module, FUNCTION)


@patch.after("datasets.iterable_dataset")
def keep_the_split(module: ModuleType) -> None:
    node_splits.keep(patch, module, FUNCTION)
