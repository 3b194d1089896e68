"""The functions that `autopatch` exports."""

from __future__ import annotations

import sys

import autopatch

from ._base.report import AutopatchError as AutopatchError
from ._base.report import AutopatchWarning as AutopatchWarning
from ._patch.patch import Patch as Patch
from ._runtime import engine as _engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def install() -> None:
    """Start the hook where no `.pth` file ran, and patch what is already imported.

    Calling it again is harmless. Under `AUTOPATCH_DISABLE=1` it does nothing.
    """
    if autopatch._finder in sys.meta_path and autopatch._started:
        autopatch._scan()
    else:
        if autopatch._finder in sys.meta_path:
            sys.meta_path.remove(autopatch._finder)
        autopatch._started = False
        autopatch._start()


def when_imported(name: str, callback: Callable[[Any], object]) -> None:
    """Call `callback(module)` after each execution of a module, and at once if it is loaded."""
    if autopatch._finder not in sys.meta_path:
        sys.meta_path.insert(0, autopatch._finder)
    _engine.when_imported(name, callback)


def status() -> list[dict[str, Any]]:
    """A row for each patch: `id`, `library`, `version`, `kind`, `state` and `reason`."""
    from ._inspect.survey import Survey

    return Survey().rows()


def digest() -> str:
    """A hash of the ids and contents of the selected patches, for ranks of a job to compare."""
    from ._inspect.survey import Survey

    return Survey().digest()


def require(*ids: str) -> None:
    """Import each patch's library and targets, and raise unless the bug is then out of the way."""
    from ._inspect.require import require_patches

    require_patches(ids)
