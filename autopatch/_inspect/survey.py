"""The state of every patch in this process. It imports no library."""

from __future__ import annotations

import importlib.util
import sys
from typing import Any

import autopatch

from .._catalogue import declared as _declared
from .._catalogue import entries as _catalogue
from .._catalogue import hashes as _hashes
from .._catalogue import lockfile as _lockfile
from .._runtime import engine as _engine
from .._runtime import loaded as _loaded
from .._select.decide import Selection, select
from .._select.installed import Copy
from .._select.record import Record


def hook_is_active() -> bool:
    return autopatch._started and autopatch._finder in sys.meta_path


def find_copy(library: str) -> Copy | None:
    """The copy that is imported, or that `import` would find."""
    spec = _loaded.spec_of(sys.modules.get(library))
    try:
        spec = spec or importlib.util.find_spec(library)
    except (ImportError, ValueError):  # Another finder blocks it, or a stub stands in for it.
        return None
    return Copy(spec) if spec else None


def selection_of(library: str) -> Selection:
    """What the engine decided, or what it would decide if the library were imported now."""
    decided = _engine.selections.get(library)
    return decided or select(library, find_copy(library), _catalogue.lock_path())


def libraries(lock: str | None) -> list[str]:
    """Those that have patches, and those that had some when the lock was written."""
    return sorted({*_catalogue.libraries(), *(_lockfile.libraries_in(lock) if lock else ())})


class Survey:
    def __init__(self) -> None:
        self.selections = [selection_of(library) for library in libraries(_catalogue.lock_path())]
        self.records = [record for selection in self.selections for record in selection.records]

    def rows(self) -> list[dict[str, Any]]:
        return [row(record) for record in self.records]

    def digest(self) -> str:
        selected = [record.entry for record in self.records if record.selected]
        # A rank without the hook must not look like one that has it.
        return _hashes.digest(_hashes.content_hashes(selected if hook_is_active() else []))

    def lock_mismatches(self) -> list[str]:
        found = (text for selection in self.selections for text in selection.lock_mismatches)
        return list(dict.fromkeys(found))


def row(record: Record) -> dict[str, Any]:
    entry = record.entry
    patch = record.patch or _declared.declaration(entry)
    version = record.version
    if version is None and record.copy:
        version = record.copy.version((patch and patch.distribution) or entry.library)
    return {
        "id": entry.id,
        "library": entry.library,
        "version": version,
        "kind": patch.kind if patch else None,
        "state": record.state,
        "reason": reason(record),
        "source": entry.folder,
        "overrides": entry.overrides,
    }


def reason(record: Record) -> str:
    if record.state != "pending":
        return record.reason
    if not hook_is_active():
        return f"{record.reason}, but the hook is not active"
    waiting = ", ".join(map(str, record.waiting_hooks()))
    return f"{record.reason}; " + (f"waits for {waiting}" if waiting else "it has no hook")
