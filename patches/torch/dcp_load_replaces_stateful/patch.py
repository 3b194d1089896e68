"""After `dcp.load`, saving the same dictionary again writes the state from the time of the load.

It replaces each `Stateful` object in the caller's dictionary by the plain state that it loaded. A
resumed run that keeps that dictionary saves its old step, schedule and data position in every later
checkpoint. It was found by comparing the loader of 2.4 with that of 2.6.

The patch leaves those objects in the dictionary, as 2.6 does. It is opt-in, because code that was
written for these releases may read the loaded state from the dictionary.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.6",
    opt_in=True,
)

patch.edit(
    "torch.distributed.checkpoint.state_dict_loader",
    "state_dict[key] = statetful_sd[key]",
    "state_dict[key] = elem if isinstance(elem, Stateful) else statetful_sd[key]",
    within="load",
    fixed=("else: state_dict[key] = statetful_sd[key]", "else: state_dict[key] = stateful_sd[key]"),
)


@patch.after("torch.distributed.checkpoint")
def count_saves_of_a_loaded_dictionary(package: ModuleType) -> None:
    """For `impact`: the replacement does harm only when that dictionary is saved."""
    last_loaded: list[Any] = []

    def note_load(state_dict: Any, **options: Any) -> bool:
        if any(hasattr(value, "load_state_dict") for value in state_dict.values()):
            last_loaded[:] = [state_dict]
        return False

    def was_loaded(state_dict: Any, **options: Any) -> bool:
        return any(state_dict is each for each in last_loaded)

    patch.watch(package, "load", when=note_load)
    for name in ("save", "async_save"):
        patch.watch(package, name, when=was_loaded)
