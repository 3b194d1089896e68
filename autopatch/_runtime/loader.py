"""Standing between a watched module and its real loader, until the module runs."""

from __future__ import annotations

import sys

from .. import _Finder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])
    Execute = Callable[[ModuleSpec, Any, Any], None]
    Launch = Callable[[ModuleSpec, Any], CodeType | None]

# CPython leaves frames with this file name out of tracebacks and of warnings' stack levels.
_IMPORTLIB = "<frozen importlib._bootstrap>"


def hidden(function: Function) -> Function:
    function.__code__ = function.__code__.replace(co_filename=_IMPORTLIB)
    return function


hidden(_Finder.find_spec)


def lend(spec: ModuleSpec, execute: Execute, launch: Launch | None = None) -> bool:
    """Have `execute(spec, module, real loader)` run the module. False if it has no such loader."""
    # Lazy loaders and other post-import hooks hold the real one as `loader`. Beneath them, we see
    # the body run when it does, and they see the patched module.
    holder: Any = spec
    while type(holder.loader) is not LentLoader:
        inner = getattr(holder.loader, "__dict__", {}).get("loader")
        if inner is holder.loader or not hasattr(inner, "exec_module"):
            if not hasattr(holder.loader, "exec_module"):
                return False
            holder.loader = LentLoader(spec, holder, execute, launch)
            break
        holder = holder.loader
    return True


class LentLoader:
    """Passes for the real loader, and puts it back before the module's first line runs."""

    __slots__ = ("_execute", "_holder", "_launch", "_loader", "_spec", "exec_module")

    def __init__(
        self, spec: ModuleSpec, holder: Any, execute: Execute, launch: Launch | None
    ) -> None:
        self._spec = spec
        self._holder = holder
        self._loader = holder.loader
        self._execute = execute
        self._launch = launch
        # Other hooks assign a wrapper of it. That stays here: on the real loader it would loop.
        self.exec_module = self._exec_module

    @hidden
    def _exec_module(self, module: Any) -> None:
        self._step_aside()
        if getattr(module, "__dict__", {}).get("__loader__") is self:
            module.__loader__ = self._loader
        self._execute(self._spec, module, self._loader)

    @property
    def get_code(self) -> Callable[[str], CodeType | None]:
        """`python -m` runs this code itself, and never calls `exec_module`."""
        # Taken now, since the caller may go on to put its wrapper of ours on the real loader.
        real: Callable[[str], CodeType | None] = self._loader.get_code
        if not (launch := self._launch):
            return real

        @hidden
        def get_code(name: str) -> CodeType | None:
            if sys._getframe(1).f_globals.get("__name__") != "runpy":
                return real(name)
            self._step_aside()
            return launch(self._spec, self._loader)

        return get_code

    def _step_aside(self) -> None:
        for holder in (self._holder, self._spec):
            if holder.loader is self:
                holder.loader = self._loader

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._loader.__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in LentLoader.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self._loader, name, value)

    def __delattr__(self, name: str) -> None:
        if name == "exec_module":
            self.exec_module = self._exec_module
        else:
            delattr(self._loader, name)

    def __eq__(self, other: object) -> bool:
        return bool(self._loader == (other._loader if type(other) is LentLoader else other))

    def __hash__(self) -> int:
        return hash(self._loader)

    def __repr__(self) -> str:
        return repr(self._loader)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        from operator import getitem

        return getitem, ((self._loader,), 0)
