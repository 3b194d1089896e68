"""Wrapping and probing the functions that the DSL decorates with `dsl_user_op`."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch


def wrap_op(
    patch: Patch, module: ModuleType, owner: Any, name: str
) -> Callable[[Callable[..., Any]], None]:
    """Like `patch.wrap`, for an operation that `module` defines.

    An operation takes its source location from its caller. The DSL's decorator is therefore put
    around the wrapper too, so that line information names the user's code and not the patch.
    """

    def decorate(replacement: Callable[..., Any]) -> None:
        takes_location = hasattr(patch.original(owner, name), "__wrapped__")
        patch.wrap(owner, name)(replacement)
        if takes_location:
            patch.set(owner, name, module.dsl_user_op(getattr(owner, name)))

    return decorate


def names_used(patch: Patch, owner: Any, name: str) -> frozenset[str]:
    """The globals and attributes that upstream's function mentions; none if there is none."""
    function = patch.original(owner, name) if hasattr(owner, name) else None
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__  # type: ignore[union-attr]
    code = getattr(function, "__code__", None)
    return frozenset(code.co_names if code else ())
