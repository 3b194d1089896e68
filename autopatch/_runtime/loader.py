"""Where the hook hands over: it gives a watched module a temporary loader, which calls the engine.

No lock guards the engine's state. One that is held while a patch imports something could deadlock,
and would stay locked in a forked child. Where two threads race, `setdefault` picks the winner.
"""

from __future__ import annotations

import sys
from _thread import get_ident

from .. import _finder, _libraries, _load, _watched, _watched_loosely
from .._base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])
    Execute = Callable[[ModuleSpec, Any, Any], None]
    Launch = Callable[[ModuleSpec, Any], CodeType | None]
    Finish = Callable[[ModuleSpec, Any], None]

# CPython leaves frames with this file name out of tracebacks and of warnings' stack levels.
_IMPORTLIB = "<frozen importlib._bootstrap>"
# The watched modules that have been made: those whose body has yet to start, and has yet to end.
unstarted: set[str] = set()
unfinished: set[str] = set()
callbacks: dict[str, list[Callable[[Any], object]]] = {}  # by the module after which they run
_searching: set[tuple[int, str]] = set()


def hidden(function: Function) -> Function:
    function.__code__ = function.__code__.replace(co_filename=_IMPORTLIB)
    return function


hidden(_finder)


def call_after(name: str, callback: Callable[[Any], object]) -> None:
    callbacks.setdefault(name, []).append(callback)
    _watched.add(name)


def notice(spec: ModuleSpec) -> None:
    """The hook calls this when a module has been made, and its body is next."""
    if _is_watched(spec) and install_temporary_loader(spec, _execute):
        unstarted.add(spec.name)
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
    return _load("_runtime.main_module").code_to_run(spec, loader)  # type: ignore[no-any-return]


@hidden
def find_spec(name: str, path: Any, target: Any) -> ModuleSpec | None:
    """None, unless the caller may run the module without importlib, which would not tell us."""
    if _is_asked_by_hand() and (spec := _search_behind(name, path, target)):
        install_temporary_loader(spec, _execute, _launch)
        return spec
    return None


def _is_asked_by_hand() -> bool:
    """Whether the caller is `importlib.util.find_spec`, as for `python -m` or a lazy importer."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_code.co_name in ("find_spec", "_find_spec", "_finder"):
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


def install_temporary_loader(
    spec: ModuleSpec, execute: Execute, launch: Launch | None = None
) -> bool:
    """Have `execute(spec, module, real loader)` run the module. False if it has no such loader."""
    # Lazy loaders and other post-import hooks hold the real one as `loader`. Beneath them, we see
    # the body run when it does, and they see the patched module.
    holder: Any = spec
    while type(holder.loader) is not TemporaryLoader:
        inner = getattr(holder.loader, "__dict__", {}).get("loader")
        if inner is holder.loader or not hasattr(inner, "exec_module"):
            if not hasattr(holder.loader, "exec_module"):
                return False
            holder.loader = TemporaryLoader(spec, holder, execute, launch)
            break
        holder = holder.loader
    return True


class TemporaryLoader:
    """It passes for the real loader, and puts it back before the module's first line runs."""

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
        # It is taken now, since the caller may go on to put its wrapper of ours on the real loader.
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
        if name in TemporaryLoader.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self._loader, name, value)

    def __delattr__(self, name: str) -> None:
        if name == "exec_module":
            self.exec_module = self._exec_module
        else:
            delattr(self._loader, name)

    def __eq__(self, other: object) -> bool:
        return bool(self._loader == (other._loader if type(other) is TemporaryLoader else other))

    def __hash__(self) -> int:
        return hash(self._loader)

    def __repr__(self) -> str:
        return repr(self._loader)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        from operator import getitem

        return getitem, ((self._loader,), 0)


def has_finished(name: str, module: Any, spec: ModuleSpec, finish: Finish) -> bool:
    """Whether a module that loaded unwatched has ended. If not, `finish` is called when it does."""
    if module is None or name in unstarted or name in unfinished:
        return False
    if type(module).__name__ == "_LazyModule":

        @hidden
        def execute(spec: ModuleSpec, module: Any, loader: Any) -> None:
            loader.exec_module(module)
            finish(spec, module)

        install_temporary_loader(spec, execute)
        return False
    if not getattr(spec, "_initializing", False):
        return True
    if type(spec).__name__ != "WatchedSpec":
        spec.__class__ = _watched_spec_class(type(spec), finish)
    # Another thread may have finished the module just now.
    return not vars(spec)["_initializing"]


def _watched_spec_class(base: Any, finish: Finish) -> type[ModuleSpec]:
    # A consumer that imports a library is half way through its body when the library's patches
    # ask for it. It is too late for a temporary loader, but importlib clears this flag at its end.
    class WatchedSpec(base):
        @hidden
        def __setattr__(self, name: str, value: object) -> None:
            base.__setattr__(self, name, value)
            if name == "_initializing" and not value:
                base.__setattr__(self, "__class__", base)
                if self.name in sys.modules:  # or else its import failed
                    try:
                        finish(self, sys.modules[self.name])
                    except BaseException:
                        sys.modules.pop(self.name, None)
                        raise

    return WatchedSpec
