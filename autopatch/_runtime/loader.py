"""Standing between a watched module and its real loader, until the module runs.

This loads inside `find_spec`, under the interpreter's import lock, where importing anything else
could deadlock. That rules out `__future__` too, hence the quoted annotations.
"""

import _frozen_importlib as _bootstrap
import os
import sys
from _thread import get_ident

from .. import _Finder, _finder, _libraries, _load, _starting, _watched, _watched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

# CPython leaves frames with this file name out of tracebacks and of warnings' stack levels.
_IMPORTLIB = "<frozen importlib._bootstrap>"
_searching: "set[tuple[int, str]]" = set()


def hidden(function: "Function") -> "Function":
    function.__code__ = function.__code__.replace(co_filename=_IMPORTLIB)
    return function


hidden(_Finder.find_spec)


@hidden
def find_spec(name: str, path: "Any", target: "Any") -> "ModuleSpec | None":
    """What the finders behind ours would find, with our loader if the module is watched."""
    search = (get_ident(), name)
    if search in _searching:  # Finders such as wrapt's start the search over.
        return None
    finders: list[Any] = list(sys.meta_path)
    if _finder in finders:
        del finders[: finders.index(_finder) + 1]
    _searching.add(search)
    try:
        for finder in finders:
            if hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
            elif sys.version_info < (3, 12):
                spec = _bootstrap._find_spec_legacy(finder, name, path)  # type: ignore
            else:
                continue
            if spec is not None:
                if _is_watched(name, spec) and _can_stand_in(spec):
                    spec.loader = WatchingLoader(spec)
                return spec  # type: ignore[no-any-return]
    finally:
        _searching.discard(search)
    return None


def _is_watched(name: str, spec: "ModuleSpec") -> bool:
    return (
        name in _watched
        or name.partition(".")[0] in _starting
        or os.path.normpath(spec.origin or "").endswith(tuple(_watched_files))
    )


def _can_stand_in(spec: "ModuleSpec") -> bool:
    if spec.loader is not None:
        return hasattr(spec.loader, "exec_module") and not isinstance(spec.loader, WatchingLoader)
    # Callers of importlib.util.find_spec tell a namespace package by its lack of a loader.
    frame: Any = sys._getframe(1)
    while frame and frame.f_code.co_name in ("find_spec", "_find_spec"):
        if frame.f_globals.get("__name__") == "importlib.util":
            return False
        frame = frame.f_back
    return spec.submodule_search_locations is not None


class WatchingLoader:
    """Passes for the real loader, and puts it back before the module's first line runs."""

    __slots__ = ("_loader", "_spec")

    def __init__(self, spec: "ModuleSpec") -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    @hidden
    def create_module(self, spec: "ModuleSpec") -> "Any":
        if spec.name in _libraries:
            # Once the package is in sys.modules, other threads can import its submodules.
            _starting.add(spec.name)
        return None if self._loader is None else self._loader.create_module(spec)

    @hidden
    def exec_module(self, module: "Any") -> None:
        self._step_aside()
        if self._loader is None:
            _bootstrap._init_module_attrs(self._spec, module, override=True)
        elif getattr(module, "__loader__", None) is self:
            module.__loader__ = self._loader

        @hidden
        def body() -> None:
            if self._loader is not None:
                self._loader.exec_module(module)

        engine = _load("_runtime.engine")
        if engine:
            engine.execute(self._spec, module, body)
        else:
            body()

    @hidden
    def get_code(self, name: str) -> "CodeType | None":
        """`python -m` runs this code itself, and never calls `exec_module`."""
        code: CodeType | None = self._loader.get_code(name)
        if code is None or sys._getframe(1).f_globals.get("__name__") != "runpy":
            return code
        self._step_aside()
        engine = _load("_runtime.engine")
        if engine:
            engine.prepare_library(self._spec)
            if engine.hooks_for(self._spec, ("around",)) and (
                main := _load("_runtime.main_module")
            ):
                code = main.launcher(self._spec, code)
        return code

    def _step_aside(self) -> None:
        if self._spec.loader is self:  # type: ignore[comparison-overlap]
            self._spec.loader = self._loader

    @property  # type: ignore[misc]
    def __class__(self) -> "Any":
        return self._loader.__class__

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in WatchingLoader.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self._loader, name, value)

    def __eq__(self, other: object) -> bool:
        return bool(self._loader == (other._loader if type(other) is WatchingLoader else other))

    def __hash__(self) -> int:
        return hash(self._loader)

    def __repr__(self) -> str:
        return repr(self._loader)

    def __reduce_ex__(self, protocol: object) -> "tuple[Any, ...]":
        from operator import getitem

        return getitem, ((self._loader,), 0)
