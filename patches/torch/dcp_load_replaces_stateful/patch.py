"""After `dcp.load`, saving the same dictionary again writes the state from the time of the load.

It replaces each `Stateful` object in the caller's dictionary by the plain state that it loaded. A
resumed run that keeps that dictionary saves its old step, schedule and data position in every later
checkpoint. It was found by comparing the loader of 2.4 with that of 2.6.

The patch puts there a dictionary of the loaded state that also stands for the object. Code can read
it as before, and a later save or load goes to the object, unless the program has edited the state.
"""

from __future__ import annotations

from collections import OrderedDict
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.6",
)


def leaves(state: Any) -> list[Any]:
    if isinstance(state, dict):
        return [leaf for item in state.items() for leaf in leaves(item)]
    if isinstance(state, (list, tuple)):
        return [leaf for each in state for leaf in leaves(each)]
    return [state]


class LoadedState(dict[Any, Any]):
    """What was loaded into `owner`. It is `Stateful` itself, and pickles as a plain dictionary."""

    def __init__(self, owner: Any, state: dict[Any, Any]) -> None:
        super().__init__(state)
        vars(self).update(getattr(state, "__dict__", {}))  # A module's state has `_metadata`.
        self._owner, self._as_loaded = owner, leaves(state)

    def _is_edited(self) -> bool:
        return list(map(id, leaves(self))) != list(map(id, self._as_loaded))

    def state_dict(self) -> Any:
        return dict(self) if self._is_edited() else self._owner.state_dict()

    def load_state_dict(self, state: Any) -> None:
        self._owner.load_state_dict(state)

    def __reduce__(self) -> Any:
        metadata = {"_metadata": self._metadata} if hasattr(self, "_metadata") else None
        return OrderedDict if metadata else dict, (), metadata, None, iter(self.items())


def standing_for(owner: Any, state: Any) -> Any:
    if not isinstance(state, dict):
        return state
    return LoadedState(owner._owner if isinstance(owner, LoadedState) else owner, state)


patch.edit(
    "torch.distributed.checkpoint.state_dict_loader",
    "state_dict[key] = statetful_sd[key]",
    "state_dict[key] = _standing_for(elem, statetful_sd[key]) if isinstance(elem, Stateful) "
    "else statetful_sd[key]",
    names={"_standing_for": standing_for},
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
