"""Counting one patch's calls under `autopatch impact`, and holding it back under `--observe`."""

from __future__ import annotations

import os
import sys

from .._base.report import describe
from .._catalogue import entries, patch_files
from .._patch import changes
from .._patch.changes import builds_on
from .._patch.journal import Journal
from .._patch.stand_ins import Function, Layer, call_through, function_in
from .._runtime import engine
from .._runtime.loader import hidden
from .._select.selection import Selection
from .._select.settings import Names
from . import CALL, GUARD, IMPACT, WATCHED_CALL, WATCHED_GUARD, is_observing, tally
from .tally import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .._patch.journal import Hook
    from .._patch.patch import Guard
    from .._select.installed import Copy
    from .._select.record import Record
    from .._select.settings import Settings


def select(library: str, copy: Copy | None, settings: Settings) -> Selection:
    """The library's selection, with a meter in the place of each selected patch's journal."""
    if is_observing() and not (settings.lock or sys.flags.ignore_environment):
        settings.enable.append(Names("all", "impact --observe"))
    selection = Selection(library, copy, settings)
    for record in selection.active:
        assert record.patch
        record.patch._journal = Meter(record, record.patch._journal)
    # `autopatch.status()` also selects, for libraries that the program never imports.
    if library in sys.modules:
        facts = patch_files.library_in(entries.built_in_folder(library))
        if facts.untraced:
            facts.untraced(count)
        tally.traced_stacks += [facts.traced_stack] if facts.traced_stack else []
        tally.tell("library", library)
        for record in selection.records:
            if record.selected or record.state in ("failed", "untested"):
                patch = record.declaration
                kind, opt_in = (patch.kind, patch.opt_in) if patch else (None, False)
                tally.enrol(record.entry.id, kind=kind, opt_in=opt_in)
                _tell_state(record)
    return selection


engine.select = select


def _tell_state(record: Record) -> None:
    if record.state in ("failed", "untested"):
        tally.tell("unknown", record.entry.id, why=f"it is {record.state}: {record.message()}")
    elif record.state == "unaffected":
        tally.tell("unaffected", record.entry.id)


class Meter(Journal):
    def __init__(self, record: Record, journal: Journal) -> None:
        super().__init__()
        assert record.patch
        self.record, self.patch = record, record.patch
        self.id = self.patch_id = journal.patch_id
        self.steps, self.sets = journal.steps, journal.sets
        self.fixes = not is_observing()
        # A hit in a compile cache would skip the code that counts, so each run compiles afresh.
        self.cache_salt = os.environ.get(IMPACT, "")
        self._sets: list[tuple[changes.Change, Any]] = []
        self._others: list[Callable[[], object]] = []
        if self.steps:
            self.cannot_watch("its file changes something as it runs")
            if not self.fixes:
                self.undo()

    def note_state(self) -> None:
        _tell_state(self.record)

    def cannot_watch(self, why: str) -> None:
        tally.tell("unwatched", self.id, why=why)

    def code_for(self, source: Callable[[], Any]) -> tuple[CodeType, dict[str, Any]]:
        from .counting_code import counting_code

        return counting_code(source(), self.fixes)

    def layer_for(self, layer: Layer) -> Layer:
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
        changes.add_layer(slot, self, layer, len(slot.changes))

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
        super().note_set(change, below)
        self._sets.append((change, below))

    def note_undo(self, callback: Callable[[], object]) -> None:
        super().note_undo(callback)
        self.cannot_watch("it changes something by hand")
        self._others.append(callback)

    def hook_function(self, hook: Hook) -> Callable[..., Any]:
        return hidden(lambda *arguments: self._run_hook(hook, *arguments))

    @hidden
    def _run_hook(self, hook: Hook, module: Any, *run: Callable[[], None]) -> None:
        if run:
            self.cannot_watch(f"it acts while {hook} is imported")
            if not self.fixes:
                return run[0]()
        before = dict(getattr(module, "__dict__", ()))
        activity = (len(self.steps), len(self.patch._hooks))
        hook.function(module, *run)
        if not run:
            self._adopt_assignments(module, before)
        if activity == (len(self.steps), len(self.patch._hooks)) and not self.patch._edits:
            why = "it makes no change through `patch`"
            tally.tell("unwatched", self.id, why=why, is_idle=True)
        while self._others and not self.fixes:
            self.steps.remove(undo := self._others.pop())
            undo()
        sets, self._sets = self._sets, []
        for change, _ in () if self.fixes else reversed(sets):
            change.undo()
        for change, below in sets:
            self._count_set(change, below)

    def _adopt_assignments(self, module: Any, before: dict[str, Any]) -> None:
        """Redo a pasted monkeypatch's assignments through the patch, which can hold them back."""
        for name, value in dict(getattr(module, "__dict__", ())).items():
            is_changed = name in before and before[name] is not value
            is_ours = is_changed and changes.slot_of(changes.Slot, module, name).changes
            if is_changed and not is_ours and not isinstance(value, type(sys)):
                setattr(module, name, before[name])
                self.patch.set(module, name, value)

    def _count_set(self, change: changes.Change, below: Any) -> None:
        slot = change.slot
        wraps = changes.wraps_on(function_in(below))
        if any(each.journal is self for each in wraps) and builds_on(change.value, below):
            return  # It decorates the patch's own wrapper, which counts.
        if slot.is_intact() and type(function_in(slot.top)) is Function:
            self._count_calls(slot, CALL)
        else:
            self.cannot_watch(f"it sets {slot.key!r}, whose use cannot be counted")
