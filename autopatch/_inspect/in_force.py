"""What other tools must know of the patches: a tag for their caches, and the edited source."""

from __future__ import annotations

from .. import _libraries
from .._base import disk
from .._catalogue import hashes
from .._select.selection import in_force

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from .._select.selection import Selection

_foreseen: dict[str, Selection] = {}


def cache_tag(libraries: tuple[str, ...]) -> str:
    journals = {
        record: record.patch._journal
        for selection in in_force.copy().values()
        for record in selection.records
        if record.selected and record.patch
        if record.patch._edits or selection.library in libraries
    }
    contents = hashes.content_hashes(record.entry for record in journals)
    for record, journal in journals.items():
        contents[record.entry.id] += journal.cache_salt + " failed" * (record.state == "failed")
    return f"autopatch-{hashes.digest(contents)[:16]}" if contents else ""


def edited_source(path: str | PathLike[str]) -> str | None:
    from .._runtime import plans
    from .survey import selection_of

    path = disk.absolute(path)
    for library in _libraries.intersection(path.removesuffix(".py").split(disk.SEP)):
        if library not in in_force and library not in _foreseen:
            _foreseen[library] = selection_of(library)
        active = (in_force.get(library) or _foreseen[library]).active
        for record in active:
            if record.is_armed and (
                path in plans.files_of(record).values() or not disk.exists(path)
            ):
                plan = plans.plan_for(record, active) if record.edit_modules else None
                for file in plan.files if plan else ():
                    if file.path == path and file.bytecode:
                        return file.text()
    return None
