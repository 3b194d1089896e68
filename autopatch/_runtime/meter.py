"""Counting one patch's calls under `autopatch impact`, and holding it back under `--observe`."""

from __future__ import annotations

import sys

from .._base.report import describe
from .._patch import changes
from .._patch.hiding import builds_on
from .._patch.stand_ins import Function, Layer, call_through, function_in
from .._select.settings import is_observing
from . import callers, tally
from .counters import CALL, GUARD, WATCHED_CALL, WATCHED_GUARD
from .loader import hidden
from .tally import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._patch.patch import Guard, Hook, Library
    from .._select.record import Record
    from .._select.selection import Selection


def attach(selection: Selection, library: Library) -> None:
    if library.untraced:
        library.untraced(count)
    if library.traced_stack:
        callers.traced_stacks.append(library.traced_stack)
    tally.tell("library", selection.library)
    for record in selection.records:
        if record.selected or record.state in ("failed", "untested"):
            patch = record.declaration
            tally.enrol(
                record.entry.id, kind=patch and patch.kind, opt_in=bool(patch and patch.opt_in)
            )
            report_state(record)
        if record.selected and record.patch:
            record.patch._journal.meter = Meter(record)


def report_state(record: Record) -> None:
    if record.state in ("failed", "untested"):
        tally.tell("unknown", record.entry.id, why=f"it is {record.state}: {record.reason}")
    elif record.state == "unaffected":
        tally.tell("unaffected", record.entry.id)


class Meter:
    def __init__(self, record: Record) -> None:
        assert record.patch
        self.record = record
        self.patch = record.patch
        self.journal = record.patch._journal
        self.id = record.entry.id
        self.fixes = not is_observing()
        self._sets: list[tuple[changes.Change, Any]] = []
        self._others: list[Callable[[], object]] = []
        if self.journal.steps:
            self.cannot_watch("its file changes something as it runs")
            if not self.fixes:
                self.journal.undo()

    def report_state(self) -> None:
        report_state(self.record)

    def cannot_watch(self, why: str) -> None:
        tally.tell("unwatched", self.id, why=why)

    def metered(self, layer: Layer) -> Layer:
        patch_id, guard, fixes = self.id, layer.guard, self.fixes

        def counted(*args: Any, **kwargs: Any) -> bool:
            count(patch_id, CALL)
            if guard is None:
                return fixes
            return count(patch_id, GUARD) and fixes if guard(*args, **kwargs) else False

        if guard:
            tally.tell("guarded", patch_id)
        return Layer(layer.written, counted, patch_id)

    def watch(self, owner: Any, name: str, guard: Guard | None) -> None:
        try:
            self._count_calls(changes.wrappable_slot(owner, name), WATCHED_CALL, guard)
        except Exception as error:  # Counting must not cost the fix.
            tally.tell("unknown", self.id, why=f"{name} cannot be watched: {describe(error)}")
        else:
            tally.tell("watched", self.id, has_guard=bool(guard))

    def _count_calls(self, slot: changes.Slot, counter: int, guard: Guard | None = None) -> None:
        patch_id, check = self.id, guard and self.checking(guard)

        def counted(*args: Any, **kwargs: Any) -> bool:
            count(patch_id, counter)
            return check is not None and check(*args, **kwargs)

        layer = Layer(call_through, counted, patch_id)
        changes.add_layer(slot, self.journal, layer, len(slot.changes))

    def checking(self, guard: Guard) -> Callable[..., bool]:
        """A function that counts the calls for which the guard holds, and is always False."""
        patch_id = self.id

        def check(*args: Any, **kwargs: Any) -> bool:
            try:
                return not count(patch_id, WATCHED_GUARD) if guard(*args, **kwargs) else False
            except Exception:
                return False  # as for arguments that the library is about to refuse

        return check

    def note_set(self, change: changes.Change, below: Any) -> None:
        self._sets.append((change, below))

    def note_unwatchable(self, undo: Callable[[], object]) -> None:
        self.cannot_watch("it changes something by hand")
        self._others.append(undo)

    @hidden
    def run_hook(self, hook: Hook, module: Any, *run: Callable[[], None]) -> None:
        if run:
            self.cannot_watch(f"it acts while {hook} is imported")
            if not self.fixes:
                return run[0]()
        before = dict(getattr(module, "__dict__", ()))
        activity = (len(self.journal.steps), len(self.patch._hooks))
        hook.function(module, *run)
        if not run:
            self._adopt_assignments(module, before)
        if activity == (len(self.journal.steps), len(self.patch._hooks)) and not self.patch._edits:
            self.cannot_watch("it makes no change through `patch`")
        while self._others and not self.fixes:
            self.journal.steps.remove(undo := self._others.pop())
            undo()
        sets, self._sets = self._sets, []
        for change, _ in () if self.fixes else reversed(sets):
            change.undo()
        for change, below in sets:
            self._count_set(change, below)

    def _adopt_assignments(self, module: Any, before: dict[str, Any]) -> None:
        """A pasted monkeypatch assigns by itself. Made through the patch, it can be held back."""
        for name, value in dict(getattr(module, "__dict__", ())).items():
            is_changed = name in before and before[name] is not value
            is_ours = is_changed and changes.slot_of(changes.Slot, module, name).changes
            if is_changed and not is_ours and not isinstance(value, type(sys)):
                setattr(module, name, before[name])
                self.patch.set(module, name, value)

    def _count_set(self, change: changes.Change, below: Any) -> None:
        slot = change.slot
        wraps = changes.wraps_on(function_in(below))
        if any(each.journal is self.journal for each in wraps) and builds_on(change.value, below):
            return  # It decorates the patch's own wrapper, which counts.
        if slot.is_intact() and type(function_in(slot.top)) is Function:
            self._count_calls(slot, CALL)
        else:
            self.cannot_watch(f"it sets {slot.key!r}, whose use cannot be counted")
