"""A run cannot resume from its distributed checkpoint if a parameter never had a gradient.

An optimizer has no state for an idle expert, or for a vision tower in text-only training, so none
is saved. A fresh optimizer gets state for every parameter, and `dcp.load` raises "Missing key in
checkpoint state_dict".

The patch lets such a parameter start at step 0 with fresh state, so it also rescues checkpoints
that are already written. It does so only if the checkpoint has nothing for that parameter, and has
the same optimizer's groups and the state of another parameter that is being loaded. Any other
missing key is still an error.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import optimizer_state

patch = Patch(
    kind="crash",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/192202",
)


def idle_keys(state_dict: dict[str, Any], metadata: Any) -> set[str]:
    """The keys `<optimizer>state.<parameter>.<name>` of parameters that have nothing saved."""
    saved = metadata.state_dict_metadata
    if all(key in saved for key in state_dict):
        return set()
    entries = {key.rpartition(".")[0] for key in saved}
    optimizers = {key.partition("param_groups.")[0] for key in saved if "param_groups." in key}
    idle = set()
    for optimizer in optimizers:
        wanted = [key for key in state_dict if str(key).startswith(f"{optimizer}state.")]
        if any(key in saved for key in wanted):
            idle |= {key for key in wanted if not belongs_to_any(key, entries, optimizer)}
    return idle


def belongs_to_any(key: str, entries: set[str], optimizer: str) -> bool:
    """State may nest, so each dotted prefix can be the parameter's entry."""
    while (key := key.rpartition(".")[0]).startswith(f"{optimizer}state."):
        if key in entries:
            return True
    return False


def meets_an_idle_parameter(state_dict: dict[str, Any], metadata: Any, strict: bool = True) -> bool:
    return strict and bool(idle_keys(state_dict, metadata))


@patch.probe
def demands_every_key(module: ModuleType) -> bool:
    return patch.finds(
        module, "create_default_local_load_plan", faulty="Missing key in checkpoint state_dict"
    )


@patch.after("torch.distributed.checkpoint.default_planner")
def let_idle_parameters_start_fresh(module: ModuleType) -> None:
    import torch

    @patch.wrap(module, "create_default_local_load_plan", when=meets_an_idle_parameter)
    def create_default_local_load_plan(
        original: Any, /, state_dict: dict[str, Any], metadata: Any, strict: bool = True
    ) -> Any:
        idle = idle_keys(state_dict, metadata)
        for key in idle:
            # The template may come from a trial step, or from a run that is being rolled back.
            name, value = key.rpartition(".")[2], state_dict[key]
            if name in optimizer_state.START_AT_ZERO and isinstance(value, torch.Tensor):
                value.detach().fill_(optimizer_state.UNSTARTED if name == "momentum_buffer" else 0)
        rest = {key: value for key, value in state_dict.items() if key not in idle}
        return original(rest, metadata, strict)
