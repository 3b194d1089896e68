"""What the edits of several patches come to, before any of the edited modules runs.

A plan is cached under its edits and the stamps of its files, so a warm import reads no source.
"""

from __future__ import annotations

from .._base import cache, disk
from .._patch.edits import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .._patch.draft import Source
    from .._patch.edits import Replacement
    from .._select.record import Record
    from .drafting import Drafting

_plans: dict[tuple[Record, ...], Plan] = {}
_ENGINE = disk.stamp(__file__)  # Another release of ours may place an edit otherwise.


class Plan:
    def __init__(self, records: tuple[Record, ...]) -> None:
        self.records = records
        self._drafting: Drafting | None = None
        self.stamps = {
            module: path and disk.stamp(path)
            for record in records
            for module, path in record.edit_files().items()
        }
        self._key = ascii((_ENGINE, self.stamps, [_fingerprint(record) for record in records]))
        verdicts, files = cache.remembered(self._summarize, "plan", self._key)
        # The modules that each patch changes, and the state and reason of those that change none.
        self.modules: dict[Record, list[str]] = {}
        self.refusals: dict[Record, tuple[str, str]] = {}
        for record, (modules, refusal) in zip(records, verdicts, strict=True):
            self.modules[record] = modules
            self.refusals.update({record: refusal} if refusal else {})
        # For each edited module: its path, and the index of each patch and of its replacement.
        self._files: dict[str, tuple[str, list[tuple[int, int]]]] = files

    def _summarize(self) -> Any:
        drafting = self._drafted()
        verdicts = [
            (drafting.modules.get(each, []), drafting.refusals.get(each)) for each in self.records
        ]
        files = {}
        for module, source in drafting.sources.items():
            if source.marks:
                self.code(module)
                owners = [
                    (self.records.index(mark.owner), _index(mark.owner, mark.edit))
                    for mark in source.marks
                ]
                files[module] = (source.path, owners)
        return verdicts, files

    def _drafted(self) -> Drafting:
        if self._drafting is None:
            from .drafting import Drafting

            self._drafting = Drafting(self.records)
        return self._drafting

    def edits(self, module: str) -> bool:
        return module in self._files

    def path(self, module: str) -> str:
        return self._files[module][0]

    def owners(self, module: str) -> list[Record]:
        return list(dict.fromkeys(self.records[owner] for owner, _ in self._files[module][1]))

    def names(self, module: str) -> dict[str, object]:
        """The globals that the new text needs."""
        names: dict[str, object] = {}
        for owner, index in self._files[module][1]:
            names.update(_replacements(self.records[owner])[index].names if index >= 0 else {})
        return names

    def source(self, module: str) -> Source:
        """Slow. Raises KeyError if the file has changed meanwhile, and takes the edits no more."""
        return self._drafted().sources[module]

    def code(self, module: str) -> CodeType:
        return cache.remembered(lambda: self.source(module).code(), module, self._key)


def _replacements(record: Record) -> list[Replacement]:
    edits = record.patch._edits if record.patch else ()
    return [each for edit in edits if isinstance(edit, Edit) for each in edit.alternatives]


def _index(record: Record, edit: object) -> int:
    """-1 for a hunk of a diff."""
    return next((index for index, each in enumerate(_replacements(record)) if each is edit), -1)


def _fingerprint(record: Record) -> tuple[object, ...]:
    assert record.patch and record.copy
    return (
        *(record.entry.id, record.entry.is_built_in, record.version, record.copy.roots),
        *(record.probing, sorted(record.loaded_too_early)),
        *(bool(record.patch._hooks), bool(record.patch._probe)),
        *(edit.fingerprint() for edit in record.patch._edits),
    )


def _turn(record: Record) -> tuple[bool, str]:
    """Diffs come first, as their context is upstream's text."""
    assert record.patch
    return all(isinstance(edit, Edit) for edit in record.patch._edits), record.entry.id


def plan_for(record: Record, others: list[Record]) -> Plan:
    """Patches that share a module are planned together."""
    candidates = [each for each in others if each.edit_modules and not each.is_withdrawn]
    members, modules = {record}, set(record.edit_modules)
    while joined := [
        each
        for each in candidates
        if each not in members and not modules.isdisjoint(each.edit_modules)
    ]:
        members.update(joined)
        modules.update(*(each.edit_modules for each in joined))
    key = tuple(sorted(members, key=_turn))
    return _plans.get(key) or _plans.setdefault(key, Plan(key))
