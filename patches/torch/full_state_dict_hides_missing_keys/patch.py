"""With `full_state_dict=True`, `set_model_state_dict` takes a checkpoint that lacks a weight.

It fills the gaps with the model's own tensors before it loads, so `strict=True` raises nothing, and
the layer keeps its random weights.

The patch leaves the gaps in a strict load, which then raises as it does without that option. A
load with `strict=False` is as before, and `broadcast_from_rank0` has this check already. A tied
weight, or a frozen one under `ignore_frozen_params`, may still be left out.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.5",
    upstream="https://github.com/pytorch/pytorch/issues/126285",
)


def missing_keys(state_dict: Any, local_state_dict: Any, info: Any) -> list[str]:
    if not info.strict or info.submodule_prefixes:
        return []
    # A tied weight is loaded under its other name.
    loaded = {id(value) for key, value in local_state_dict.items() if key in state_dict}
    return [
        key
        for key, value in local_state_dict.items()
        if key not in state_dict
        and id(value) not in loaded
        and not (info.ignore_frozen_params and not getattr(value, "requires_grad", True))
    ]


def leave_the_gaps(state_dict: Any, local_state_dict: Any, info: Any) -> None:
    for key in missing_keys(state_dict, local_state_dict, info):
        del local_state_dict[key]


patch.edit(
    "torch.distributed.checkpoint.state_dict",
    "_distribute_state_dict(",
    "_leave_the_gaps(state_dict, local_state_dict, info); _distribute_state_dict(",
    within="_load_model_state_dict",
    names={"_leave_the_gaps": leave_the_gaps},
    when=missing_keys,
)
