"""The names that `autopatch` exports. Each function loads its module when it is first called."""

from __future__ import annotations

import sys

import autopatch

from ._base.report import AutopatchError as AutopatchError
from ._base.report import AutopatchWarning as AutopatchWarning
from ._base.report import CannotTell as CannotTell
from ._patch.patch import Library as Library
from ._patch.patch import Patch as Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from os import PathLike
    from typing import Any

_finder: Any = autopatch._finder


def install() -> None:
    """Start the hook where no `.pth` file ran, and patch what is already imported.

    Calling it again is harmless. Under `AUTOPATCH_DISABLE=1` it does nothing.
    """
    if autopatch._started:
        _hook_in()
        autopatch._scan()
    else:
        if _finder in sys.meta_path:
            sys.meta_path.remove(_finder)
        autopatch._start()


def _hook_in() -> None:
    if _finder not in sys.meta_path:
        # It does not go in front: whoever is there may expect to `pop(0)` their own finder.
        own = (each for each in sys.meta_path if each is autopatch._bootstrap.BuiltinImporter)
        first = next(own, None)
        sys.meta_path.insert(sys.meta_path.index(first) if first else 0, _finder)
    if autopatch._bootstrap._init_module_attrs is autopatch._init_module_attrs:
        autopatch._bootstrap._init_module_attrs = autopatch._notice


def when_imported(name: str, callback: Callable[[Any], object]) -> None:
    """Call `callback(module)` after each execution of a module, and at once if it is loaded."""
    from ._runtime import engine

    _hook_in()
    engine.when_imported(name, callback)


def status() -> list[dict[str, Any]]:
    """A row for each patch: `id`, `library`, `version`, `kind`, `state`, `code`, `reason`."""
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


def cache_tag(*libraries: str) -> str:
    """For a compile cache's key: the selected patches of these libraries, and all source edits.

    It is empty where there are none.
    """
    from ._inspect.in_force import cache_tag

    return cache_tag(libraries)


def edited_source(path: str | PathLike[str]) -> str | None:
    """The text that Python runs for a library's file, or None if no patch edits or adds it."""
    from ._inspect.in_force import edited_source

    return edited_source(path)


def write_atomically(path: str | PathLike[str], *chunks: bytes) -> None:
    """Replace a file, so that a reader sees the old content or the new, and never a part."""
    from ._base.atomic import write_atomically

    write_atomically(path, *chunks)
