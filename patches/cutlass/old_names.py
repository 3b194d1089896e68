"""Put names that a release removed back where they were."""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def restore(patch: Patch, module: ModuleType, name: str, value: object, *, starred: bool) -> None:
    """Bind `name` unless the module has it. `starred`: `from module import *` used to give it."""
    if hasattr(module, name):
        return
    patch.set(module, name, value)
    if starred and name not in module.__all__:
        patch.set(module, "__all__", [*module.__all__, name])
