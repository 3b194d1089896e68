"""Modules that were in sys.modules before anyone watched them, finished or not."""

from __future__ import annotations

import sys

from .. import _bootstrap
from .._base import module_files
from . import state
from .loader import hidden, lend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    Finish = Callable[[ModuleSpec, Any], None]


def spec_of(name: str, module: object) -> ModuleSpec:
    """A bare one for an object that a module left in its own place."""
    return module_files.spec_of(module) or _bootstrap.ModuleSpec(name, None)


def has_finished(name: str, module: Any, spec: ModuleSpec, finish: Finish) -> bool:
    """If not, `finish` is called when it does."""
    if module is None or name in state.unstarted or name in state.unfinished:
        return False
    if type(module).__name__ == "_LazyModule":

        @hidden
        def execute(spec: ModuleSpec, module: Any, loader: Any) -> None:
            loader.exec_module(module)
            finish(spec, module)

        lend(spec, execute)
        return False
    if not getattr(spec, "_initializing", False):
        return True
    if type(spec).__name__ != "WatchedSpec":
        spec.__class__ = _watched_spec_class(type(spec), finish)
    # Another thread may have finished the module just now.
    return not vars(spec)["_initializing"]


def _watched_spec_class(base: Any, finish: Finish) -> type[ModuleSpec]:
    # A consumer that imports a library is half way through its body when the library's patches
    # ask for it. Its loader is long since chosen, but importlib clears this flag at its end.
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
