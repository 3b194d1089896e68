"""Judging projects against the catalogue."""

from __future__ import annotations

from typing import NamedTuple

from .._base.versions import Version, normalize, parse
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration
from .libraries import Libraries, distribution
from .model import Project
from .nearest import Nearest, nearest_without
from .pinned import Held, holdings
from .unread import unread_mentions
from .verdict import Judge, Verdict, meets


class Finding(NamedTuple):
    entry: Entry
    patch: Declaration
    nearest: Nearest


class Subject:
    """One release or range of one library, and its verdicts by patch id."""

    def __init__(self, library: str, held: Held) -> None:
        self.library = library
        self.held = held
        self.version = held.text or "*"
        self.places: list[str] = []
        self.findings: dict[str, Finding] = {}
        # Of a range: the bugs that are not known to be in all of its releases.
        self.possible: dict[str, Finding] = {}
        self.doubts: dict[str, str] = {}
        self.asked: set[str] = set()


class Audit:
    def __init__(
        self,
        projects: list[Project],
        patches: list[tuple[Entry, Declaration]],
        libraries: Libraries,
    ) -> None:
        self._libraries = libraries
        self._subjects: dict[tuple[str, Held], Subject] = {}
        # By import name. A distribution without patches keeps its own name.
        self.unpinned: set[str] = set()
        self.untested: set[str] = set()
        skipped: list[str] = []
        for project in projects:
            skipped += [*unread_mentions(project, libraries), *project.skipped]
            held = holdings(project, libraries)
            for entry, patch in patches:
                for each in held.get(distribution(entry, patch), ()):
                    self._judge(entry, patch, each, held, project.is_lock)
        self.skipped = list(dict.fromkeys(skipped))
        self.errors = list(dict.fromkeys(error for each in projects for error in each.errors))
        self.subjects = list(self._subjects.values())
        self.judged = sorted(
            {each.library for each in self.subjects if len(each.doubts) < len(each.asked)}
        )
        names = {each.name for project in projects for each in project.dependencies}
        relations = {
            name: libraries.relation(name) for name in names - {"autopatch"} if name[:1].isalnum()
        }
        self.uncatalogued = sorted(
            name
            for name, relation in relations.items()
            if not relation or relation.distribution not in libraries.import_names
        )

    def _subject(self, library: str, held: Held) -> Subject:
        key = (library, held._replace(place=""))
        subject = self._subjects.setdefault(key, Subject(library, held))
        if held.place not in subject.places:
            subject.places.append(held.place)
        if not held.is_pin:
            self.unpinned.add(library)
        return subject

    def _judge(
        self,
        entry: Entry,
        patch: Declaration,
        held: Held,
        others: dict[str, list[Held]],
        is_lock: bool,
    ) -> None:
        subject = self._subject(entry.library, held)
        met = {
            normalize(name): _is_met(patch, name, others.get(normalize(name), []), is_lock)
            for name in patch.requires
        }
        if False in met.values():
            return
        subject.asked.add(entry.id)
        judge = Judge(entry, patch)
        if held.why_unknown:
            verdict = Verdict("undecided", held.why_unknown)
        else:
            verdict = judge.range(held.text) if held.is_range else judge.release(parse(held.text))

        if verdict.reason:
            subject.doubts[entry.id] = verdict.reason
            if verdict.word == "untested":
                self.untested.add(entry.library)
        elif verdict.word == "clean":
            return
        elif unknown := [name for name, answer in met.items() if answer is None]:
            self.unpinned.update(self._libraries.import_names.get(name, name) for name in unknown)
            reason = f"it depends on the release of {' and '.join(unknown)}, which is not pinned"
            subject.doubts[entry.id] = reason
        else:
            versions = judge.allowed(held.text) if held.is_range else [Version(held.text)]
            first = next((each for each in versions if patch.is_affected(each)), versions[0])
            found = subject.findings if verdict.word == "affected" else subject.possible
            found[entry.id] = Finding(entry, patch, nearest_without(entry, patch, first))


def _is_met(patch: Declaration, name: str, held: list[Held], is_lock: bool) -> bool | None:
    answers = [
        None if each.why_unknown else meets(patch, name, each.text, each.is_range) for each in held
    ]
    if True in answers:
        return True
    return None if None in answers or not (answers or is_lock) else False
