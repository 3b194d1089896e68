"""The state of every patch in this process. It imports no library."""

from __future__ import annotations

from typing import Any

import autopatch

from .._catalogue import entries, hashes, lockfile
from .._runtime import plans, state
from .._select.installed import find_copy
from .._select.record import Record
from .._select.selection import Selection
from .._select.settings import Settings, is_observing


def hook_is_active() -> bool:
    return autopatch._started


def selection_of(library: str) -> Selection:
    """What the engine decided, or what it would decide if the library were imported now."""
    return state.selections.get(library) or Selection(library, find_copy(library), Settings())


def libraries(lock: str | None) -> list[str]:
    """Those that have patches, or had some when they were imported or the lock was written."""
    locked = lockfile.libraries_in(lock) if lock else ()
    loaded = (name for name, selection in state.selections.copy().items() if selection.records)
    return sorted({*entries.libraries(), *locked, *loaded})


def foresee(record: Record, others: list[Record]) -> tuple[str, str]:
    """Its state and reason. The anchors of a pending patch can be judged without an import."""
    if record.state == "pending" and record.edit_modules and not record.anchors_are_checked:
        return plans.plan_for(record, others).refusals.get(record) or ("pending", reason(record))
    if record.is_only_observed and record.state == "applied":
        return "disabled", "`impact --observe` fixes nothing"
    return record.state, reason(record)


class Survey:
    def __init__(self) -> None:
        self.settings = Settings()
        self.selections = [selection_of(library) for library in libraries(self.settings.lock)]
        self.records = [record for selection in self.selections for record in selection.records]

    def rows(self) -> list[dict[str, Any]]:
        selected = [record for record in self.records if record.selected]
        return [_row(record, selected) for record in self.records]

    def digest(self) -> str:
        selected = [record.entry for record in self.records if record.selected]
        # A rank without the hook must not look like one that has it.
        return hashes.digest(
            hashes.content_hashes(selected if hook_is_active() and not is_observing() else [])
        )

    def lock_mismatches(self) -> list[str]:
        found = (text for selection in self.selections for text in selection.lock_mismatches)
        return list(dict.fromkeys(found))


def _row(record: Record, selected: list[Record]) -> dict[str, Any]:
    entry = record.entry
    declaration = record.declaration or entry.declaration()
    version = record.version
    if version is None and record.copy:
        version = record.copy.version((declaration and declaration.distribution) or entry.library)
    verdict, why = foresee(record, selected)
    return {
        "id": entry.id,
        "library": entry.library,
        "version": version,
        "kind": declaration.kind if declaration else None,
        "state": verdict,
        "reason": why,
        "source": entry.folder,
        "overrides": entry.overrides,
    }


def reason(record: Record) -> str:
    if record.state != "pending":
        return record.reason
    if not hook_is_active():
        return f"{record.reason}, but the hook is not active"
    waiting = ", ".join(
        map(str, [*(record.edited or record.edit_modules), *record.waiting_hooks()])
    )
    return f"{record.reason}; " + (f"waits for {waiting}" if waiting else "it has no hook")
