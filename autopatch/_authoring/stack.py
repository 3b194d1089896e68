"""The patches that edit a library, in the order in which they apply."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from .._base import disk
from .._catalogue import described, patch_files
from .._edit.source import Draft, module_of
from .._patch.patch import DiffFile, Patch
from .._runtime import plans
from .._select import record as reasons
from .._select.record import Reason, Record
from .._select.selection import Selection
from .._select.settings import Settings
from . import project
from .names import missing_names
from .target import Target

Refusal = tuple[Reason, str]


class Stack:
    """`catalogue` counts as installed, and takes the place of an installed copy of it."""

    def __init__(self, target: Target, catalogue: Path | None, with_disabled: bool = False) -> None:
        self.target = target
        sources = Settings().sources
        if catalogue:
            sources = [each for each in sources if not project.is_installed_as(catalogue, each)]
            sources.append(disk.absolute(catalogue))
        settings = Settings(sources)
        settings.disable = [] if with_disabled else settings.disable
        self.selection = Selection(target.library, target.copy, settings)
        for record in self.selection.records:
            if record.reason is reasons.NOT_LOCKED:
                _read_without_running(record)
        editors = [each for each in self.selection.records if each.is_armed and each.edit_modules]
        self.records = sorted(editors, key=plans.turn_of)

    def find(self, name: str) -> Record | None:
        return next((each for each in self.selection.records if each.entry.name == name), None)

    def next_order(self) -> int:
        """It counts disabled diffs too, so that they keep their place when they come back."""
        texts = (each.entry.text for each in self.selection.records if not each.entry.is_built_in)
        return 1 + max((order for text in texts for _, order in described.diffs(text)), default=0)

    def below(self, record: Record | None = None) -> Draft:
        """An empty draft on the diffs that come before this one, or on all of them."""
        drafts = [draft for _, _, draft in self.walk(self.target.draft(), self.split(record)[0])]
        return drafts[-1] if drafts else self.target.draft()

    def split(self, record: Record | None) -> tuple[list[Record], list[Record]]:
        """The patches before and after this one, or before and after a new diff."""
        count = self.records.index(record) if record in self.records else None
        if count is None:
            count = sum(bool(diffs_of(each)) for each in self.records)
        return self.records[:count], [each for each in self.records[count:] if each is not record]

    @staticmethod
    def walk(draft: Draft, records: list[Record]) -> Iterator[tuple[Record, Refusal | None, Draft]]:
        """Each patch, why it stands down if it does, and an empty draft on the result so far."""
        for record in records:
            attempt = draft.next()
            refusal = plans.draft_patch(record, attempt, compiles=False)
            draft.base.update({k: v for k, v in attempt.base.items() if k not in draft.changed})
            draft = draft.next() if refusal else attempt.next()
            yield record, refusal, draft

    def knocked_out(self, draft: Draft, record: Record | None = None) -> dict[Record, str]:
        """The later patches that apply today, and would fail with the draft in `record`'s place."""
        modules = {*map(module_of, draft.changed), *(record.edit_modules if record else ())}
        later = [
            each
            for each in self.split(record)[1]
            if diffs_of(each) or modules & {*each.edit_modules}
        ]
        own = [each for each in self.records if each is record]
        today = self.walk(self.below(record), own + later)
        applying = {each for each, refusal, _ in today if not refusal}
        return {
            each: each.message(*refusal)
            for each, refusal, _ in self.walk(draft, later)
            if refusal and refusal[0] is not reasons.CONTAINED and each in applying
        }

    def broken_without(self, going: list[Record]) -> dict[Record, str]:
        """The team's patches that apply today, and would fail or lack a name without these."""

        def troubles(records: list[Record]) -> dict[Record, str]:
            found: dict[Record, str] = {}
            below = self.target.draft()
            for record in (each for each in records if not each.entry.is_built_in):
                if refusal := plans.draft_patch(record, draft := below.next(), compiles=False):
                    found |= {record: refusal[1]} if refusal[0] is not reasons.CONTAINED else {}
                    continue
                if lacking := [each for each in missing_names(draft) if each.certain]:
                    found[record] = str(lacking[0])
                below = draft.next()
            return found

        today = troubles(self.records)
        after = troubles([each for each in self.records if each not in going])
        return {record: why for record, why in after.items() if record not in today}


def diffs_of(record: Record) -> list[DiffFile]:
    return [e for e in (record.patch._edits if record.patch else ()) if isinstance(e, DiffFile)]


def _read_without_running(record: Record) -> None:
    """A lock forbids running a file that it does not cover, but a new diff may build on it."""
    patch = Patch(kind="wrong-result", affects="")
    if not (diffs := described.diffs(record.entry.text)):
        return
    with contextlib.suppress(OSError, ValueError):  # It would not be in force either.
        for name, order in diffs:
            patch.diff(name, order=order)
            patch_files.read_diff(record.entry, patch._edits[-1])  # type: ignore[arg-type]
        record.patch = patch
        record.decide(reasons.AFFECTED, basis="version")
