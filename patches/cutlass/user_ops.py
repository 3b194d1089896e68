"""Wrapping the functions that the DSL decorates with `dsl_user_op`."""

from __future__ import annotations

import sys

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


def wrap_op(
    patch: Patch,
    module: ModuleType,
    owner: Any,
    name: str,
    when: Callable[..., object] | None = None,
) -> Callable[[Callable[..., Any]], None]:
    """Like `patch.wrap`, for an operation that `module` defines.

    An operation takes its source location from its caller. The DSL's decorator is therefore put
    around the wrapper too, so that line information names the user's code and not the patch.
    """

    def decorate(replacement: Callable[..., Any]) -> None:
        takes_location = hasattr(patch.original(owner, name), "__wrapped__")
        patch.wrap(owner, name, when=when)(replacement)
        if takes_location:
            patch.set(owner, name, module.dsl_user_op(getattr(owner, name)))

    return decorate


def vector_module(cute: ModuleType) -> ModuleType:
    """The module that defines `TensorSSA`, which moved in 4.3."""
    return sys.modules[cute.TensorSSA.__module__]
