"""What the edits and diffs of several patches come to, worked out before any edited module runs.

A plan is cached under its edits and the checksums of its files, so a warm import parses nothing.
"""

from __future__ import annotations

import marshal

from .._base import cache, disk
from .._base.modules import source_file
from .._base.report import Conflict, describe
from .._patch.patch import DiffFile
from .._select import record as reasons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .._edit.source import Draft, Source
    from .._select.record import Reason, Record

_plans: dict[tuple[Record, ...], Plan] = {}


class PlannedFile:
    """`bytecode` is None for a file that a diff deletes."""

    def __init__(
        self, plan: Plan, name: str, path: str, marks: list[tuple[int, int]], bytecode: bytes | None
    ) -> None:
        self.plan, self.name, self.path, self.bytecode = plan, name, path, bytecode
        self.module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        self.owners = list({plan.records[owner]: 0 for owner, _ in marks})
        assert self.owners[0].patch
        self.journal = self.owners[0].patch._journal
        self.is_new = path not in plan.checksums
        self.names: dict[str, object] = {}  # the globals that the new text needs
        for owner, form in marks:
            self.names.update(_forms(plan.records[owner])[form].names if form >= 0 else ())

    def code(self) -> CodeType:
        return marshal.loads(self.bytecode or b"")  # type: ignore[no-any-return]

    def source(self) -> Source:
        """Slow. Raises KeyError if the file has changed on disk, and takes the edits no more."""
        source = self.plan.drafted()[0].changed[self.name]
        assert source
        return source

    def text(self) -> str:
        return cache.remembered(lambda: self.source().text, self.name, self.plan.key)

    def has_changed_on_disk(self) -> bool:
        if self.is_new or disk.stamp(self.path) == self.plan.stamps[self.path]:
            return False
        return _checksum(self.path) != self.plan.checksums[self.path]


class Plan:
    """`refusals` has the reason of each patch that changes nothing. `files` are those edited."""

    def __init__(self, records: tuple[Record, ...]) -> None:
        self.records = records
        self._drafted: tuple[Draft, list[Any]] | None = None
        paths = {path: 0 for record in records for path in files_of(record).values() if path}
        self.stamps = {path: disk.stamp(path) for path in paths}
        self.checksums = {path: _checksum(path) for path in paths}
        self.key = (self.checksums, [_fingerprint(record) for record in records])
        refusals, files = cache.remembered(self._summarize, "plan", self.key)
        self.refusals: dict[Record, tuple[Reason, str]] = {
            record: (reasons.BY_CODE[refusal[0]], refusal[1])
            for record, refusal in zip(records, refusals, strict=True)
            if refusal
        }
        self.files = [PlannedFile(self, *file) for file in files]

    def is_current(self) -> bool:
        """False once a patch whose edits it holds has failed."""
        return all(each.is_armed or each in self.refusals for each in self.records)

    def modules_of(self, record: Record) -> list[str]:
        return [file.module for file in self.files if file.bytecode and record in file.owners]

    def _summarize(self) -> Any:
        draft, outcomes = self.drafted()
        files = []
        for name, source in draft.base.items():
            owners = [index for index, (_, changed) in enumerate(outcomes) if name in changed]
            if owners:
                marks = (
                    [(self.records.index(m.owner), m.edit) for m in source.marks] if source else []
                )
                forms = [(i, _forms(self.records[i]).index(edit)) for i, edit in marks if edit]
                path = source.path if source else draft.path_of(name)
                bytecode = source and marshal.dumps(source.code())
                files.append((name, path, [(i, -1) for i in owners] + forms, bytecode))
        return [refusal for refusal, _ in outcomes], files

    def drafted(self) -> tuple[Draft, list[Any]]:
        """The final text, and for each patch its refusal and the files that it changes."""
        if self._drafted is None:
            try:  # Compiling is slow, so at first only the final text of each module is compiled.
                self._drafted = self._draft(compile_each=False)
            except Conflict:
                self._drafted = self._draft(compile_each=True)
        return self._drafted

    def _draft(self, compile_each: bool) -> tuple[Draft, list[Any]]:
        from .._edit.source import Draft

        base: dict[str, Source | None] = {}
        outcomes: list[Any] = []
        for record in self.records:
            assert record.copy
            draft = Draft(record.entry.library, record.copy.roots, base, record)
            refusal = draft_patch(record, draft, compile_each)
            earlier = zip(self.records, outcomes, strict=False)
            rivals = [each.entry.id for each, (_, changed) in earlier if changed & draft.touched]
            if refusal and refusal[0] is not reasons.CONTAINED and rivals:
                refusal = refusal[0], f"{refusal[1]}, after the edits of {', '.join(rivals)}"
            base.update({} if refusal else draft.changed)
            outcomes.append(
                ((refusal[0].code, refusal[1]), set()) if refusal else (None, {*draft.changed})
            )
        draft = Draft(draft.library, draft.roots, base)
        draft.changed = {name: base[name] for _, changed in outcomes for name in changed}
        draft.compile()
        return draft, outcomes


def draft_patch(record: Record, draft: Draft, compiles: bool = True) -> tuple[Reason, str] | None:
    """Put one patch's edits into the draft. The result says why it stands down, if it does."""
    from .._edit.anchors import NoAnchor, apply_edit
    from .._edit.source import UNPARSABLE

    assert record.patch
    results: list[bool | None] = []
    try:
        for edit in record.patch._edits:
            if isinstance(edit, DiffFile):
                from .._edit.diff import read_stored
                from .._edit.placing import apply_diff

                results.append(apply_diff(read_stored(edit.data, draft.library), draft))
            else:
                results.append(apply_edit(edit.forms, edit.optional, draft, record.probing))
        if compiles:
            draft.compile()
    except NoAnchor as problem:
        return reasons.NO_ANCHOR if record.probing else reasons.NOT_EDITABLE, str(problem)
    except Conflict as conflict:
        return reasons.CONFLICT, str(conflict)
    except (OSError, *UNPARSABLE) as error:
        return reasons.NOT_EDITABLE, f"the source cannot be read: {describe(error)}"
    if True in results:
        return None
    if False in results:
        return (
            reasons.CONTAINED,
            "" if record.entry.is_built_in else ", so the patch can be deleted",
        )
    # All of its edits are optional, and none has its anchor.
    if record.hooks and (record.patch._probe or not record.probing):
        return None
    return reasons.NO_ANCHOR, f"{record.entry.library} has none of its anchors"


_files: dict[Record, dict[str, str | None]] = {}


def files_of(record: Record) -> dict[str, str | None]:
    """The path of each module that the patch may edit, or None where there is no such file."""
    if record not in _files:
        roots = {record.entry.library: record.copy.roots} if record.copy else {}
        _files[record] = {
            name: source_file(name, roots.get(name.partition(".")[0]))
            for name in record.edit_modules
        }
    return _files[record]


def _checksum(path: str) -> bytes | None:
    try:
        return cache.checksum(disk.read(path))
    except OSError:
        return None


def _forms(record: Record) -> list[Any]:
    return [form for edit in (record.patch._edits if record.patch else ()) for form in edit.forms]


def _fingerprint(record: Record) -> tuple[object, ...]:
    patch = record.patch
    assert patch and record.copy
    edits = [
        edit.data if isinstance(edit, DiffFile) else (edit.optional, [f.texts for f in edit.forms])
        for edit in patch._edits
    ]
    facts = record.entry.is_built_in, record.probing, bool(patch._hooks), bool(patch._probe)
    return record.entry.id, record.copy.roots, facts, edits


def turn_of(record: Record) -> tuple[bool, int, str]:
    """Diffs come first, since their context is upstream's text."""
    orders = [edit.order for edit in record.patch._edits if isinstance(edit, DiffFile)]  # type: ignore[union-attr]
    return not orders, min(orders, default=0), record.entry.id


def plan_for(record: Record, others: list[Record]) -> Plan:
    """Patches that share a module are planned together."""
    candidates = [each for each in others if each.patch and each.patch._edits and each.is_armed]
    members, modules = {record}, set(files_of(record))
    while joined := [
        e for e in candidates if e not in members and not modules.isdisjoint(files_of(e))
    ]:
        members.update(joined)
        modules.update(*map(files_of, joined))
    key = tuple(sorted(members, key=turn_of))
    return _plans.get(key) or _plans.setdefault(key, Plan(key))
