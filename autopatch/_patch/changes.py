"""Changes to attributes and tables that stack, and that can be undone in any order."""

from __future__ import annotations

import gc
import sys

from .stand_ins import Function, Layer, function_in, stand_in_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .journal import Journal

ABSENT: Any = object()
_Module = type(sys)
_PLAIN = (bool, int, float, str, bytes)
_DEPTH = 8  # It reaches through a decorator around a jitted object around a closure.


class Change:
    def __init__(
        self, slot: Slot, journal: Journal, value: Any, layer: Layer | None = None
    ) -> None:
        self.slot = slot
        self.journal = journal
        self.run = journal.run
        self.value = value
        self.layer = layer
        self.live = True
        self.followers: list[Change] = []  # These are undone with this one.

    def undo(self) -> None:
        for follower in self.followers:
            follower.undo()
        # Whatever someone else has put there since is theirs to keep.
        ours = self.slot.is_intact()
        self.live = False
        if self.layer:
            self.layer.retire()
        self.slot.relink(write=ours)

    def copies(self) -> list[str]:
        """After `undo`: the modules that have imported this function or class of the patch."""
        home = sys.modules.get(getattr(self.value, "__module__", None) or "")
        is_the_patchs = home is self.slot.owner or "._patch_files." in getattr(home, "__name__", "")
        return [
            f"{name} has imported its {self.slot.key}"
            for name, module in (sys.modules.copy().items() if is_the_patchs else ())
            if type(module) is _Module and "._patch_files." not in name
            if vars(module).get(self.slot.key, ABSENT) is self.value is not self.slot.base
        ]


class Slot:
    """One attribute, with the changes made to it, innermost first."""

    def __init__(self, owner: Any, key: Any) -> None:
        self.owner = owner
        self.key = key
        self.base = self.top = self.read()
        self.inherited = ABSENT
        self.changes: list[Change] = []

    def read(self) -> Any:
        own = getattr(self.owner, "__dict__", {})
        if self.key in own:
            return own[self.key]
        # Asking a module for a missing name can import things or warn. On a class or an
        # instance, what is merely inherited comes back once our value is deleted.
        inherited = _look_up(type(self.owner), self.key)
        if hasattr(inherited, "__set__") or (
            inherited is ABSENT and not isinstance(self.owner, (type, _Module))
        ):
            return getattr(self.owner, self.key, ABSENT)
        return ABSENT

    def write(self, value: Any) -> None:
        if value is ABSENT:
            delattr(self.owner, self.key)
        else:
            setattr(self.owner, self.key, value)

    def is_intact(self) -> bool:
        return self.read() is self.top

    def relink(self, write: bool) -> None:
        value = self.base
        for change in self.changes:
            if change.layer:
                change.layer.original = function_in(self.inherited if value is ABSENT else value)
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
        change.journal.steps.append(change.undo)
        return change


class ItemSlot(Slot):
    """One entry of a table."""

    def read(self) -> Any:
        try:
            # Looking a missing key up would add it to a defaultdict.
            if hasattr(self.owner, "keys") and self.key not in self.owner:
                return ABSENT
            return self.owner[self.key]
        except KeyError:
            return ABSENT

    def write(self, value: Any) -> None:
        if value is ABSENT:
            del self.owner[self.key]
        else:
            self.owner[self.key] = value


_slots: dict[tuple[type, int, Any], Slot] = {}
# Each wrap, by the id of its stand-in. The change keeps that alive, so the id is not reused.
_wraps: dict[int, Change] = {}


def slot_of(kind: type[Slot], owner: Any, key: Any) -> Slot:
    slot = _slots.get((kind, id(owner), key))
    if slot is None or not slot.is_intact():  # as after a reload
        slot = _slots[kind, id(owner), key] = kind(owner, key)
    return slot


def _look_up(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), ABSENT)


def put(kind: type[Slot], journal: Journal, owner: Any, key: Any, value: Any) -> None:
    slot = slot_of(kind, owner, key)
    below = slot.top
    others = [each for each in slot.changes if each.live and each.journal is not journal]
    if kind is Slot and isinstance(value, type) and "<locals>" in value.__qualname__:
        _name_after_its_place(value, owner, key)
    change = slot.insert(len(slot.changes), Change(slot, journal, value))
    journal.note_set(change, below)
    if others and not builds_on(value, below):
        _resurface(others, change)


def _name_after_its_place(cls: type, owner: Any, name: str) -> None:
    """pickle finds a class by its name, so one that a hook defines is named after its place."""
    if isinstance(owner, _Module):
        cls.__module__, cls.__qualname__ = owner.__name__, name
    elif isinstance(owner, type):
        cls.__module__, cls.__qualname__ = owner.__module__, f"{owner.__qualname__}.{name}"


def _resurface(hidden: list[Change], cover: Change) -> None:
    """Put the wraps of the old value on the new one. A `set` that is now hidden has failed."""
    slot = cover.slot
    for change in hidden:
        if not change.live:
            continue
        if change.layer and callable(function_in(cover.value)):
            if not any(follower.live for follower in change.followers):
                again = add_layer(slot, change.journal, change.layer.copy(), len(slot.changes))
                change.followers.append(again)
                cover.followers.append(again)
        elif change.journal.on_hidden:
            change.journal.on_hidden(f"{cover.journal.patch_id} replaces {slot.key!r} too")


def wrap(
    journal: Journal,
    owner: Any,
    name: str,
    replacement: Callable[..., Any],
    guard: Callable[..., object] | None,
    is_bound: bool,
) -> None:
    slot = wrappable_slot(owner, name)
    attribute = slot.inherited if slot.top is ABSENT else slot.top
    if any(_repeats(change, journal, replacement) for change in wraps_on(function_in(attribute))):
        return
    position = len(slot.changes)
    while (
        position
        and (below := slot.changes[position - 1]).layer
        and below.journal.patch_id > journal.patch_id
    ):
        position -= 1
    layer = Layer(replacement, guard, journal.patch_id, is_bound)
    add_layer(slot, journal, journal.layer_for(layer), position)


def wrappable_slot(owner: Any, name: str) -> Slot:
    _resolve_lazy_import(owner, name)
    slot = slot_of(Slot, owner, name)
    if slot.top is ABSENT:
        inherited = _look_up(owner, name) if isinstance(owner, type) else ABSENT
        slot.inherited = getattr(owner, name) if inherited is ABSENT else inherited
    return slot


def add_layer(slot: Slot, journal: Journal, layer: Layer, position: int) -> Change:
    attribute = slot.inherited if slot.top is ABSENT else slot.top
    change = Change(slot, journal, stand_in_for(attribute, layer, slot.owner, slot.key), layer)
    _wraps[id(function_in(change.value))] = change
    return slot.insert(position, change)


def _resolve_lazy_import(owner: Any, name: str) -> None:
    """A name that is imported lazily (PEP 810) holds a placeholder until it is first read."""
    if isinstance(owner, _Module) and type(vars(owner).get(name)).__name__ == "lazy_import":
        vars(owner)[name] = getattr(owner, name)


def _repeats(earlier: Change, journal: Journal, replacement: Any) -> bool:
    """Whether this wrapper is there already, as when a reload runs its hook again."""
    assert earlier.layer
    theirs: Any = earlier.layer.written
    if not (earlier.live and earlier.journal.patch_id == journal.patch_id):
        return False
    if getattr(theirs, "__code__", theirs) is not getattr(replacement, "__code__", replacement):
        return False
    hook, run = journal.run
    if hook is not None and hook is earlier.run[0]:
        return run is not earlier.run[1]
    return list(map(id, _bound_values(theirs))) == list(map(id, _bound_values(replacement)))


def _bound_values(function: Any) -> list[object]:
    """The closure and the defaults, which tell two functions of one `def` apart."""
    cells = gc.get_referents(*getattr(function, "__closure__", None) or ())
    defaults = getattr(function, "__defaults__", None) or ()
    return [*cells, *defaults, *(getattr(function, "__kwdefaults__", None) or {}).values()]


def wraps_on(function: Any) -> list[Change]:
    """The wrappers on a function, outermost first."""
    found = []
    while (change := _wraps.get(id(function))) and change.layer:
        found.append(change)
        function = change.layer.original
    return found


def original(owner: Any, name: str) -> Any:
    _resolve_lazy_import(owner, name)
    slot = _slots.get((Slot, id(owner), name))
    if slot and slot.is_intact() and slot.base is not ABSENT:
        attribute = slot.base
    elif not isinstance(owner, type) or (attribute := _look_up(owner, name)) is ABSENT:
        attribute = getattr(owner, name)
    wraps = wraps_on(function_in(attribute))
    return wraps[-1].layer.original if wraps and wraps[-1].layer else function_in(attribute)


def builds_on(value: Any, below: Any) -> bool:
    """Whether a value that one patch sets keeps what another patch put there."""
    if value is below or (type(value) is type(below) and type(value) in _PLAIN and value == below):
        return True
    if isinstance(below, (list, tuple, set, frozenset, dict)):
        return isinstance(value, type(below)) and set(map(id, below)) <= set(map(id, value))
    if isinstance(value, type) and isinstance(below, type):
        return below in value.__mro__
    wanted, level = function_in(below), [value]
    seen: set[int] = set()
    for _ in range(_DEPTH if callable(wanted) else 0):
        if any(each is wanted for each in level):
            return True
        fresh = {id(each): each for each in level if id(each) not in seen}
        seen.update(fresh)
        level = [held for each in fresh.values() for held in _held_by(each)]
    return False


def _held_by(holder: Any) -> list[Any]:
    """What an object refers to. Modules and classes are skipped, as they lead to everything."""
    if type(holder) is Function:
        named = [holder.__globals__.get(name) for name in holder.__code__.co_names]
        defaults = [holder.__defaults__, holder.__kwdefaults__]
        return [holder.__closure__, *defaults, vars(holder), *named]
    return [] if issubclass(type(holder), (type, type(sys))) else gc.get_referents(holder)
