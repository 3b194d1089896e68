"""What tells a patched run's entries in a compile cache from those of any other run."""

from __future__ import annotations

from .._catalogue import hashes
from .._runtime import state


def cache_tag(libraries: tuple[str, ...]) -> str:
    records = [
        record
        for selection in state.selections.copy().values()
        for record in selection.records
        if record.selected
        and record.patch
        and (record.patch._edits or selection.library in libraries)
    ]
    if not records:
        return ""
    contents = hashes.content_hashes(record.entry for record in records)
    for record in records:
        if record.state == "failed":
            contents[record.entry.id] += " failed"
    return f"autopatch-{hashes.digest(contents)[:16]}"
