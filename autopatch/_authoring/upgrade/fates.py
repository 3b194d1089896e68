"""What becomes of each of a team's patches on one release, by its text alone."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from ..._base.report import Conflict, first_few
from ..._edit.diff import FileDiff, read_stored, render
from ..._edit.placing import apply_diff
from ..._edit.source import UNPARSABLE, Draft
from ..._runtime import plans
from ..._select import record as reasons
from ..._select.record import Record
from ..._select.settings import Settings
from ..moves import followed
from ..names import missing_names
from ..stack import Stack, diffs_of
from ..target import Target

APPLIES, REFRESH, CONTAINED, OBSOLETE = "applies", "refresh", "contained", "obsolete"
CONFLICT, LOST, NOT_SELECTED = "conflict", "lost", "not-selected"


@dataclass(eq=False)
class Fate:
    """`diff` is what a patch that is one diff does on this release, where it does anything."""

    target: Target
    record: Record
    state: str
    detail: str = ""
    diff: str = field(default="", repr=False)

    @property
    def folder(self) -> Path:
        return Path(self.record.entry.folder)


def fates_of(target: Target, catalogue: Path) -> list[Fate]:
    """In the order in which they apply."""
    stack, settings = Stack(target, catalogue, with_disabled=True), Settings()
    below, fates, unsettled = target.draft(), {}, set[str]()
    for record in stack.records:
        fate, draft = _on(below, target, record)
        lines = [line for file in _only_diff(record) for hunk in file.hunks for line in hunk.lines]
        lines = [(sign, text) for sign, text in lines if len(text.split()) > 1]
        if fate.state == REFRESH and any(sign != "+" and text in unsettled for sign, text in lines):
            fate.state = APPLIES  # It builds on a conflict, and so keeps its text for now.
        unsettled.update(text for sign, text in lines if sign == "+" and fate.state == CONFLICT)
        if draft and not settings.disables(record.entry.id, None):
            below = draft.next()
        fates[record] = fate
    _peel(target, list(fates.values()))
    for record in stack.selection.records:
        fates.setdefault(record, _by_selection(target, record))
    return [fate for fate in fates.values() if fate.folder.parent.parent.samefile(catalogue)]


def _on(below: Draft, target: Target, record: Record) -> tuple[Fate, Draft | None]:
    draft, files = below.next(), _only_diff(record)
    refusal = as_it_is = plans.draft_patch(record, draft)
    if refusal and refusal[0] is reasons.CONFLICT and (moved := followed(files, below)) != files:
        with contextlib.suppress(Conflict, *UNPARSABLE):
            is_needed = apply_diff(moved, draft := below.next())
            draft.compile()
            refusal = None if is_needed else (reasons.CONTAINED, "")
    if refusal and refusal[0] is reasons.CONTAINED:
        return Fate(target, record, CONTAINED), None
    if refusal:
        return Fate(target, record, CONFLICT, refusal[1]), None
    if lacking := [str(each) for each in missing_names(draft) if each.certain]:
        return Fate(target, record, CONFLICT, f"{first_few(lacking, '; ')}, which is gone"), None
    diff = render(draft) if files else ""
    is_stale = files and _content(read_stored(diff.encode(), target.library)) != _content(files)
    detail = "its code has moved, and it fails until it is refreshed" if as_it_is else ""
    return Fate(target, record, REFRESH if is_stale else APPLIES, detail, diff), draft


def _only_diff(record: Record) -> list[FileDiff]:
    """Empty for a patch that does anything more."""
    diffs = diffs_of(record)
    if record.hooks or not record.patch or len(record.patch._edits) != 1 or not diffs:
        return []
    return read_stored(diffs[0].data, record.entry.library)


def _content(files: list[FileDiff]) -> object:
    """What a reviewer reads. Lines that have only moved down the file need no refresh."""
    return {
        file.name: [
            (sign, text) for hunk in file.hunks for sign, text in hunk.lines if text.strip()
        ]
        for file in files
    }


def _peel(target: Target, fates: list[Fate]) -> None:
    """A release that has a later diff has rewritten the lines of the one that it builds on."""
    draft = target.draft()
    for fate in reversed(fates):
        if fate.state not in (CONTAINED, CONFLICT) or not (files := _only_diff(fate.record)):
            continue
        with contextlib.suppress(Conflict, *UNPARSABLE):
            if fate.state == CONFLICT and apply_diff(files, draft.next()):
                continue
            fate.state, fate.detail = CONTAINED, ""
            undoing = [FileDiff(e.new, e.old, [hunk.reversed() for hunk in e.hunks]) for e in files]
            apply_diff(undoing, peeled := draft.next())
            draft = peeled.next()


def _by_selection(target: Target, record: Record) -> Fate:
    if record.state == "failed":
        return Fate(target, record, CONFLICT, record.message())
    if record.selected or record.reason is reasons.OPT_IN:
        return Fate(target, record, APPLIES, "by its `affects`")
    if record.reason is reasons.OTHER_VERSION:
        return Fate(target, record, NOT_SELECTED, f"{target} is not in its `affects`")
    return Fate(target, record, NOT_SELECTED, record.message())
