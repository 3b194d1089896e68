"""Where the hook hands over to the engine: a watched module has been found, or is being sought."""

from __future__ import annotations

import sys
from _thread import get_ident

from .. import _finder, _libraries, _load, _watched, _watched_loosely
from .._base import disk
from . import state
from .loader import hidden, lend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

_searching: set[tuple[int, str]] = set()


def notice(spec: ModuleSpec) -> None:
    """The module exists, and its body is next."""
    if _is_watched(spec) and lend(spec, _execute):
        state.unstarted.add(spec.name)
        if spec.name in _libraries:
            # Once the package is in sys.modules, other threads can import its submodules.
            _watched_loosely.add(spec.name)


def _is_watched(spec: ModuleSpec) -> bool:
    if not isinstance(spec.name, str):
        return False
    if spec.name in _watched or spec.name.partition(".")[0] in _watched_loosely:
        return True
    if not (isinstance(spec.origin, str) and disk.SEP in spec.origin):
        return False
    path = disk.absolute(spec.origin)
    return path in _watched or any(
        end[0] == disk.SEP and path.endswith(end) for end in _watched_loosely.copy()
    )


@hidden
def _execute(spec: ModuleSpec, module: Any, loader: Any) -> None:
    if engine := _load("_runtime.engine"):
        engine.execute(spec, module, loader)
    else:
        loader.exec_module(module)


@hidden
def _launch(spec: ModuleSpec, loader: Any) -> CodeType | None:
    from .main_module import code_to_run

    return code_to_run(spec, loader)


@hidden
def find_spec(name: str, path: Any, target: Any) -> ModuleSpec | None:
    """None, unless a diff adds this module, or the caller may run it without importlib."""
    spec = None
    if name in state.new_modules:
        from .editing import spec_of_new_module

        spec = spec_of_new_module(name)
    if _is_asked_by_hand() and (spec := spec or _search_behind(name, path, target)):
        lend(spec, _execute, _launch)
    return spec


def _is_asked_by_hand() -> bool:
    """Through `importlib.util.find_spec`, as `python -m` and lazy importers do."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_code.co_name in ("find_spec", "_find_spec"):
        if frame.f_globals.get("__name__") == "importlib.util":
            return True
        frame = frame.f_back
    return False


@hidden
def _search_behind(name: str, path: Any, target: Any) -> ModuleSpec | None:
    search = (get_ident(), name)
    if search in _searching:  # Finders such as wrapt's start the search over.
        return None
    finders: list[Any] = list(sys.meta_path)
    _searching.add(search)
    try:
        for finder in finders[finders.index(_finder) + 1 if _finder in finders else 0 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                return spec  # type: ignore[no-any-return]
    finally:
        _searching.discard(search)
    return None
