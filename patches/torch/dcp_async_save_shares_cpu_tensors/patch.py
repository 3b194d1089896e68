"""`dcp.async_save` writes what a CPU tensor holds later, not what it held at the call.

Staging moves tensors to the CPU, which copies nothing that is there already: Adam's step counters,
and all of an offloaded optimizer. Training goes on changing them while they are written, so the
checkpoint mixes steps.

The patch copies those tensors too. They take their size again in memory until the save ends.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.7",
    tested="2.16.0",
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


def has_a_cpu_tensor(state_dict: Any) -> bool:
    from torch.utils._pytree import tree_leaves

    return any(str(getattr(leaf, "device", "")) == "cpu" for leaf in tree_leaves(state_dict))


for module in ("staging", "state_dict_saver"):
    patch.edit(
        f"torch.distributed.checkpoint.{module}",
        "_offload_state_dict_to_cpu(state_dict,",
        "_stage(state_dict,",
        fixed=("= _create_cpu_state_dict(state_dict)", "DefaultStager("),
        names={"_stage": stage},
        when=has_a_cpu_tensor,
    )
