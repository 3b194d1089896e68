"""What probes read: a library's text as it is on disk, beneath every edit."""

from __future__ import annotations

from .._base import module_files
from .._base.report import CannotTell
from .draft import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_sources: dict[str, Source] = {}


def code_of(module: str | ModuleType, within: str | None) -> str:
    return _source(module, within).statements(within)


def finds(
    module: str | ModuleType,
    within: str | None,
    faulty: str | Sequence[str],
    fixed: str | Sequence[str],
) -> bool:
    source = _source(module, within)
    if source.shows(fixed, within):
        return False
    if source.shows(faulty, within):
        return True
    raise CannotTell(f"{within or source.path} has neither the fault nor a known fix")


def _source(module: str | ModuleType, within: str | None) -> Source:
    if isinstance(module, str):
        name, path = module, module_files.source_file(module)
    else:
        name, path = getattr(module, "__name__", "the module"), getattr(module, "__file__", None)
    try:
        if not (path and path.endswith(".py")):
            raise CannotTell(f"{name} has no source file")
        if path not in _sources:
            _sources[path] = Source.read(path)
        if not _sources[path].has(within):
            raise CannotTell(f"{name} defines no {within}")
    except (OSError, SyntaxError, ValueError) as error:
        raise CannotTell(f"the source of {name} cannot be read: {error}") from None
    return _sources[path]
