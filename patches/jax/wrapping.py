"""Wrapping the functions that jax compiles, or publishes from another module."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from autopatch import Patch

    Function = Callable[..., Any]


def wrap_jitted(
    patch: Patch, module: ModuleType, name: str, *, static_argnames: tuple[str, ...]
) -> Callable[[Function], None]:
    """Like `patch.wrap`, with a new jit object as the stand-in, so that `.lower` sees the fix.

    The replacement gets the function beneath the old jit object, so programs gain no nested call.
    """
    import functools

    from jax._src.api import jit

    original = getattr(module, name).__wrapped__  # Another patch's stand-in, perhaps.
    upstream = patch.original(module, name)

    def install(replacement: Function) -> None:
        @functools.wraps(upstream.__wrapped__)
        def traced(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        stand_in = jit(traced, static_argnames=static_argnames)
        stand_in.__module__ = upstream.__module__  # jax sets the public module after jit
        patch.set(module, name, stand_in)

    return install


def republish(patch: Patch, module: ModuleType, name: str, public_module: str) -> None:
    """Update the public copy of `module.name`, which exists only if the patch comes late."""
    public = sys.modules.get(public_module)
    if public is not None and name in vars(public):
        patch.set(public, name, getattr(module, name))
