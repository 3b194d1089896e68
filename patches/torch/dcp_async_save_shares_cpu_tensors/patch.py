"""`dcp.async_save` writes what a CPU tensor holds later, not what it held at the call.

Staging moves tensors to the CPU, which copies nothing that is there already: Adam's step counters,
and all of an offloaded optimizer. Training goes on changing them while they are written, so the
checkpoint mixes steps.

The patch copies those tensors too. They take their size again in memory until the save ends.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.7",
    upstream="https://github.com/pytorch/pytorch/issues/144657",
)


def stage(state_dict: Any, **options: Any) -> Any:
    from copy import deepcopy

    from torch.distributed import _state_dict_utils as utils

    def copy(tensor: Any, *placing: Any) -> Any:
        return tensor.detach().clone() if tensor.device.type == "cpu" else tensor

    def copy_shards(tensor: Any, *placing: Any) -> Any:
        on_cpu = any(shard.tensor.device.type == "cpu" for shard in tensor.local_shards())
        return deepcopy(tensor) if on_cpu else tensor

    return utils._iterate_state_dict(
        state_dict, copy_shards, copy, copy, cpu_offload=True, **options
    )


for module in ("staging", "state_dict_saver"):
    patch.edit(
        f"torch.distributed.checkpoint.{module}",
        "_offload_state_dict_to_cpu(state_dict,",
        "_stage(state_dict,",
        fixed=("= _create_cpu_state_dict(state_dict)", "DefaultStager("),
        names={"_stage": stage},
    )


@patch.after("torch.distributed.checkpoint.state_dict_saver")
def count_changes_during_a_save(saver: ModuleType) -> None:
    """For `impact`: a save meets the bug if a CPU tensor changes before the files are complete."""
    from torch.distributed.checkpoint.filesystem import _FileSystemWriter
    from torch.distributed.checkpoint.staging import BlockingAsyncStager
    from torch.utils._pytree import tree_leaves

    versions: list[tuple[Any, int]] = []

    def note_versions(self: Any, state_dict: Any) -> bool:
        on_cpu = [x for x in tree_leaves(state_dict) if getattr(x, "is_cpu", False)]
        versions[:] = [(x, x._version) for x in on_cpu if not x.is_inference()]
        return False

    def one_has_changed(*args: Any, **kwargs: Any) -> bool:
        has_changed = any(x._version != version for x, version in versions)
        versions.clear()
        return has_changed

    patch.watch(BlockingAsyncStager, "stage", when=note_versions)
    patch.watch(_FileSystemWriter, "finish", when=one_has_changed)
