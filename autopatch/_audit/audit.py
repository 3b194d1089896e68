"""Judging a project's pins against the catalogue."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from .._base.versions import Version, parse
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration
from .model import Dependency, Project, normalize
from .nearest import Nearest, measured_releases, nearest_without
from .pinned import Pinned, pinned


class Finding(NamedTuple):
    entry: Entry
    patch: Declaration
    version: str
    nearest: Nearest


class Doubt(NamedTuple):
    """A patch on which a pin gives no verdict."""

    entry: Entry
    version: str
    reason: str


class Audit:
    def __init__(self, project: Project, patches: list[tuple[Entry, Declaration]]) -> None:
        self.findings: list[Finding] = []
        self.doubts: list[Doubt] = []
        # By import name. A distribution without patches keeps its own name.
        self.pinned: dict[str, list[str]] = {}
        self.unpinned: dict[str, list[Dependency]] = {}
        self.untested: set[str] = set()

        self._is_lock = project.is_lock
        self._mentions: dict[str, list[Dependency]] = defaultdict(list)
        for mention in project.dependencies:
            self._mentions[mention.name].append(mention)
        self._pins: dict[str, Pinned] = {}
        self._libraries = {_distribution(entry, patch): entry.library for entry, patch in patches}
        for entry, patch in patches:
            versions, loose = self._pins_of(_distribution(entry, patch))
            if loose:
                self.unpinned[entry.library] = loose
            if versions:
                self.pinned[entry.library] = versions
            for version in versions:
                self._judge(entry, patch, version)
        self.unnamed = sorted({*self._libraries.values()} - {*self.pinned, *self.unpinned})

    def _pins_of(self, distribution: str) -> Pinned:
        if distribution not in self._pins:
            self._pins[distribution] = pinned(self._mentions[distribution])
        return self._pins[distribution]

    def _judge(self, entry: Entry, patch: Declaration, text: str) -> None:
        verdicts = {normalize(name): self._is_met(patch, name) for name in patch.requires}
        if False in verdicts.values():
            return
        if reason := _why_untested(patch, text):
            self.untested.add(entry.library)
            self.doubts.append(Doubt(entry, text, reason))
        elif not patch.is_affected(parse(text)):
            measured = measured_releases(entry)
            if measured and Version(text).key < Version(measured[0]).key:
                reason = f"it is older than the first measured release, {measured[0]}"
                self.doubts.append(Doubt(entry, text, reason))
        elif unknown := [name for name, verdict in verdicts.items() if verdict is None]:
            for name in unknown:
                self.unpinned[self._libraries.get(name, name)] = self._pins_of(name).loose
            reason = f"it depends on the release of {' and '.join(unknown)}, which is not pinned"
            self.doubts.append(Doubt(entry, text, reason))
        else:
            nearest = nearest_without(entry, patch, Version(text))
            self.findings.append(Finding(entry, patch, text, nearest))

    def _is_met(self, patch: Declaration, name: str) -> bool | None:
        """Whether the pins give a patch the other distribution that it `requires`, if they tell."""
        versions, loose = self._pins_of(normalize(name))
        if any(patch.is_met(name, parse(version)) for version in versions):
            return True
        if loose or not (versions or self._is_lock) or not all(map(parse, versions)):
            return None
        return False


def _distribution(entry: Entry, patch: Declaration) -> str:
    return normalize(patch.distribution or entry.library)


def _why_untested(patch: Declaration, text: str) -> str | None:
    # `trust_version` plays no part: it is about source trees, and those never count as pins.
    version = parse(text)
    if version is None:
        return "untested, as it is not a PEP 440 version"
    if patch.names(version):
        return None
    if not version.is_final:
        return "untested, as it is a dev build or a pre-release"
    if patch.last_tested and version.key > patch.last_tested.key:
        return f"untested, as it is newer than {patch.tested}"
    return None
