"""Changes to attributes and tables that stack, and that can be undone in any order."""

from __future__ import annotations

import sys

from .stand_ins import Layer, call_through, function_in, stand_in_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ABSENT: Any = object()


class Change:
    def __init__(self, slot: Slot, patch_id: str, value: Any, layer: Layer | None = None) -> None:
        self.slot = slot
        self.patch_id = patch_id
        self.value = value
        self.layer = layer
        self.live = True

    def undo(self) -> None:
        # Whatever someone else has put there since is theirs to keep.
        ours = self.slot.is_intact()
        self.live = False
        if self.layer:
            self.layer.replacement = call_through
        self.slot.relink(write=ours)


class Slot:
    """One attribute, with the changes made to it, innermost first."""

    def __init__(self, owner: Any, key: Any) -> None:
        self.owner = owner
        self.key = key
        self.base = self.top = self.read()
        self.inherited = _ABSENT
        self.changes: list[Change] = []

    def read(self) -> Any:
        own = getattr(self.owner, "__dict__", {})
        if self.key in own:
            return own[self.key]
        # Asking a module for a missing name can import things or warn. On a class or an
        # instance, what is merely inherited comes back once our value is deleted.
        inherited = _look_up(type(self.owner), self.key)
        if hasattr(inherited, "__set__") or (
            inherited is _ABSENT and not isinstance(self.owner, (type, type(sys)))
        ):
            return getattr(self.owner, self.key, _ABSENT)
        return _ABSENT

    def write(self, value: Any) -> None:
        if value is _ABSENT:
            delattr(self.owner, self.key)
        else:
            setattr(self.owner, self.key, value)

    def is_intact(self) -> bool:
        return self.read() is self.top

    def relink(self, write: bool) -> None:
        value = self.base
        for change in self.changes:
            if change.layer:
                change.layer.original = function_in(self.inherited if value is _ABSENT else value)
            if change.live:
                value = change.value
        if write and value is not self.read():
            self.write(value)
        if write:
            self.top = self.read()

    def insert(self, position: int, change: Change) -> Change:
        self.changes.insert(position, change)
        try:
            self.relink(write=True)
        except BaseException:
            self.changes.remove(change)
            raise
        return change


class ItemSlot(Slot):
    """One entry of a table."""

    def read(self) -> Any:
        try:
            # Looking a missing key up would add it to a defaultdict.
            if hasattr(self.owner, "keys") and self.key not in self.owner:
                return _ABSENT
            return self.owner[self.key]
        except KeyError:
            return _ABSENT

    def write(self, value: Any) -> None:
        if value is _ABSENT:
            del self.owner[self.key]
        else:
            self.owner[self.key] = value


_slots: dict[tuple[type, int, Any], Slot] = {}
# By the id of its stand-in, which the change keeps alive.
_wraps: dict[int, Change] = {}


def _slot(kind: type[Slot], owner: Any, key: Any) -> Slot:
    slot = _slots.get((kind, id(owner), key))
    if slot is None or not slot.is_intact():  # as after a reload
        slot = _slots[kind, id(owner), key] = kind(owner, key)
    return slot


def _look_up(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), _ABSENT)


def put(kind: type[Slot], patch_id: str, owner: Any, key: Any, value: Any) -> Change:
    slot = _slot(kind, owner, key)
    return slot.insert(len(slot.changes), Change(slot, patch_id, value))


def wrap(patch_id: str, owner: Any, name: str, replacement: Callable[..., Any]) -> Change | None:
    """None if this very wrapper is there already."""
    slot = _slot(Slot, owner, name)
    attribute = slot.top
    if attribute is _ABSENT and isinstance(owner, type):
        attribute = slot.inherited = _look_up(owner, name)
    if attribute is _ABSENT:
        attribute = slot.inherited = getattr(owner, name)

    code = getattr(replacement, "__code__", replacement)
    for wrapped_by, layer in _layers(function_in(attribute)):
        if wrapped_by == patch_id and getattr(layer.replacement, "__code__", None) is code:
            return None

    position = len(slot.changes)
    while position and (below := slot.changes[position - 1]).layer and below.patch_id > patch_id:
        position -= 1
    layer = Layer(replacement, function_in(attribute))
    change = Change(slot, patch_id, stand_in_for(attribute, layer, owner, name), layer)
    _wraps[id(function_in(change.value))] = change
    return slot.insert(position, change)


def _layers(function: Any) -> list[tuple[str, Layer]]:
    """The wrappers on a function, outermost first, each with its patch's id."""
    layers = []
    while (change := _wraps.get(id(function))) and change.layer:
        layers.append((change.patch_id, change.layer))
        function = change.layer.original
    return layers


def original(owner: Any, name: str) -> Any:
    slot = _slots.get((Slot, id(owner), name))
    if slot and slot.is_intact() and slot.base is not _ABSENT:
        attribute = slot.base
    elif not isinstance(owner, type) or (attribute := _look_up(owner, name)) is _ABSENT:
        attribute = getattr(owner, name)
    layers = _layers(function_in(attribute))
    return layers[-1][1].original if layers else function_in(attribute)
