"""Modules that were in sys.modules before anyone watched them, finished or not."""

from __future__ import annotations

import sys
from _frozen_importlib import ModuleSpec

from .loader import WatchingLoader, hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def spec_of(module: object) -> ModuleSpec | None:
    try:
        # Ordinary attribute access would make a lazy module load.
        spec = object.__getattribute__(module, "__dict__").get("__spec__")
    except AttributeError:
        return None
    return spec if isinstance(spec, ModuleSpec) else None


def bare_spec(name: str) -> ModuleSpec:
    """For an object that a module left in its own place."""
    return ModuleSpec(name, None)


def defer(module: Any, spec: ModuleSpec, finish: Callable[[ModuleSpec, Any], None]) -> bool:
    """Whether the module's body has yet to end. If so, its end is now watched."""
    if isinstance(spec.loader, WatchingLoader):
        return True
    if type(module).__name__ == "_LazyModule":
        spec.loader = WatchingLoader(spec)  # type: ignore[assignment]
        return True
    if not getattr(spec, "_initializing", False):
        return False
    if type(spec).__name__ != "WatchedSpec":
        spec.__class__ = _watched_spec_class(type(spec), finish)
    # Another thread may have finished the module just now.
    return bool(vars(spec)["_initializing"])


def _watched_spec_class(base: Any, finish: Callable[[ModuleSpec, Any], None]) -> type[ModuleSpec]:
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
