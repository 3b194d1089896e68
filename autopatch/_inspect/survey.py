"""The state of every patch in this process. It imports no library."""

from __future__ import annotations

from typing import Any

import autopatch

from .._catalogue import entries, hashes, lockfile
from .._runtime import engine, plans
from .._select import record as reasons
from .._select.installed import find_copy
from .._select.record import Reason, Record
from .._select.selection import Selection, in_force
from .._select.settings import Settings


def hook_is_active() -> bool:
    return autopatch._started


def selection_of(library: str) -> Selection:
    """What the engine decided, or what it would decide if the library were imported now."""
    return in_force.get(library) or engine.select(library, find_copy(library), Settings())


def libraries(lock: str | None) -> list[str]:
    """Those that have patches, or had some when they were imported or the lock was written."""
    locked = lockfile.libraries_in(lock) if lock else ()
    loaded = (name for name, selection in in_force.copy().items() if selection.records)
    return sorted({*entries.libraries(), *locked, *loaded})


def outlook(record: Record, others: list[Record]) -> tuple[Reason, str]:
    """The reason and the message to report. Anchors can be judged before the module is imported."""
    pending, has_edits = record.state == "pending", record.patch and record.patch._edits
    if pending and has_edits and not record.plan:
        refusal = plans.plan_for(record, others).refusals.get(record)
        if refusal:
            return refusal[0], record.message(*refusal)
    if record.state == "applied" and record.patch and not record.patch._journal.fixes:
        return reasons.OBSERVED, record.message(reasons.OBSERVED)
    if not pending:
        return record.reason, record.message()
    modules = record.plan.modules_of(record) if record.plan else record.edit_modules
    waiting = ", ".join(map(str, [*modules, *record.waiting_hooks()]))
    remark = f"; waits for {waiting}" if waiting else "; it has no hook"
    return record.reason, record.message() + (
        remark if hook_is_active() else ", but the hook is not active"
    )


class Survey:
    def __init__(self, selections: list[Selection] | None = None) -> None:
        self.settings = Settings()
        if selections is None:
            selections = [selection_of(library) for library in libraries(self.settings.lock)]
        self.selections = selections
        self.records = [record for selection in selections for record in selection.records]
        self.selected = [record for record in self.records if record.selected]

    def outlook(self, record: Record) -> tuple[Reason, str]:
        return outlook(record, self.selected)

    def state(self, record: Record) -> str:
        return self.outlook(record)[0].state

    def rows(self) -> list[dict[str, Any]]:
        return [self._row(record) for record in self.records]

    def digest(self) -> str:
        # A rank without the hook, or one that only observes, must not look like a patched one.
        fixing = [each.entry for each in self.selected if each.patch and each.patch._journal.fixes]
        return hashes.digest(hashes.content_hashes(fixing if hook_is_active() else []))

    def lock_mismatches(self) -> list[str]:
        found = (text for selection in self.selections for text in selection.lock_mismatches)
        return list(dict.fromkeys(found))

    def _row(self, record: Record) -> dict[str, Any]:
        entry = record.entry
        declaration = record.declaration or entry.declaration()
        version = record.version
        if version is None and record.copy:
            version = record.copy.version(
                (declaration and declaration.distribution) or entry.library
            )
        reason, message = self.outlook(record)
        return {
            "id": entry.id,
            "library": entry.library,
            "version": version,
            "kind": declaration.kind if declaration else None,
            "state": reason.state,
            "code": reason.code,
            "reason": message,
            "source": entry.folder,
            "overrides": entry.overrides,
        }
