"""On several ranks, a stateful loader silently repeats batches after a resume.

Its saved position is set back by one batch for each other rank. That is meant for a loader whose
first rank reads for all, and is applied also where each rank reads for itself. With loader workers,
the same step raises a KeyError.

The patch leaves the position of such a loader as it is.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=1.9,<1.13",
    upstream="https://github.com/huggingface/accelerate/pull/3952",
)


@patch.probe
def sets_every_loader_back(module: ModuleType) -> bool:
    return patch.finds(
        module, "DataLoaderShard", faulty="_update_state_dict()", fixed="def adjust_state_dict"
    )


@patch.after("accelerate.data_loader")
def keep_the_position(module: ModuleType) -> None:
    def reads_for_one_of_several(loader: Any) -> bool:
        is_a_shard = issubclass(type(loader), module.DataLoaderShard)
        return is_a_shard and module.PartialState().num_processes > 1

    @patch.wrap(
        module.DataLoaderAdapter, "adjust_state_dict_for_prefetch", when=reads_for_one_of_several
    )
    def leave_alone(original: Any, loader: Any) -> None:
        pass
