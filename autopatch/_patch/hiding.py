"""Whether a value that one patch sets keeps what another patch put there."""

from __future__ import annotations

import gc
import sys

from .stand_ins import Function, function_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEPTH = 8  # enough for a decorator around a jitted object around a closure
_PLAIN = (bool, int, float, str, bytes)


def builds_on(value: Any, below: Any) -> bool:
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
    """Not through modules and classes, from which everything can be reached."""
    if type(holder) is Function:
        named = [holder.__globals__.get(name) for name in holder.__code__.co_names]
        return [
            holder.__closure__,
            holder.__defaults__,
            holder.__kwdefaults__,
            vars(holder),
            *named,
        ]
    return [] if issubclass(type(holder), (type, type(sys))) else gc.get_referents(holder)
