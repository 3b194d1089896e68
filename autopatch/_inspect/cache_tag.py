"""What tells a patched run's entries in a compile cache from those of any other run."""

from __future__ import annotations

import os

from .._catalogue import hashes
from .._runtime import state
from .._select.settings import IMPACT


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
    # A hit would skip the code that counts, so each run of `impact` compiles afresh.
    contents |= {"": os.environ[IMPACT]} if os.environ.get(IMPACT) else {}
    for record in records:
        if record.state == "failed":
            contents[record.entry.id] += " failed"
    return f"autopatch-{hashes.digest(contents)[:16]}"
