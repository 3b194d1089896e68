"""All ranks save their stateful loader to one file, so most silently resume at a wrong place.

The last rank to write wins. Where the first rank reads for all, the others' state is the start of
the epoch, and the whole epoch is read again. Where each reads its own shards, all get one's place.

The patch has each rank write a file of its own, and load that if it exists. The shared file is
written by the main process alone.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")


def has_several_ranks() -> bool:
    from accelerate import PartialState

    return bool(PartialState().num_processes > 1)


def own_file(shared: Path, rank: int) -> Path:
    return shared.with_name(f"{shared.stem}_rank{rank}{shared.suffix}")


def save_for_this_rank(state: Any, shared: Path, rank: int, on_each_node: bool) -> None:
    import torch
    from accelerate.utils import save

    save(state, shared, save_on_each_node=on_each_node, safe_serialization=False)
    if has_several_ranks():
        torch.save(state, own_file(shared, rank))


def file_of_this_rank(shared: Path, rank: int) -> Path:
    own = own_file(shared, rank)
    return own if has_several_ranks() and own.exists() else shared


patch.edit(
    "accelerate.checkpointing",
    "torch.save(state_dict, output_dataloader_state_dict_file)",
    "_save_for_this_rank("
    "state_dict, output_dataloader_state_dict_file, process_index, save_on_each_node)",
    names={"_save_for_this_rank": save_for_this_rank},
    when=has_several_ranks,
)
patch.edit(
    "accelerate.checkpointing",
    "input_dir.joinpath(dataloader_state_dict_name)",
    "_file_of_this_rank(input_dir / dataloader_state_dict_name, process_index)",
    names={"_file_of_this_rank": file_of_this_rank},
    when=has_several_ranks,
)
