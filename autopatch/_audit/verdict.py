"""Whether one release, or the releases of a range, have one bug."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from .._base.versions import Specifier, Version, parse, version_of
from .._catalogue import described
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration
from . import ranges
from .nearest import measured_releases


class Verdict(NamedTuple):
    """`some` is for a range. `untested` and `undecided` come with a reason."""

    word: Literal["affected", "some", "clean", "untested", "undecided"]
    reason: str = ""


_ONLY_THE_CODE_TELLS = Verdict(
    "undecided", "your diff was made for another release; `autopatch upgrade` tries it on this one"
)


class Judge:
    def __init__(self, entry: Entry, patch: Declaration) -> None:
        self._patch = patch
        # Such a diff decides by the code of each release, which is not at hand here.
        self._is_a_bare_diff = patch.affects == [">=0"] and bool(described.diffs(entry.text))
        self._made_for = (
            parse(described.made_for(entry.text, entry.library)) if self._is_a_bare_diff else None
        )
        self._measured = list(map(version_of, measured_releases(entry)))
        counts = Counter(version.release[:2] for version in self._measured)
        # A release that alone was measured of its minor series stands for the whole of it.
        self._lone = [each for each in self._measured if counts[each.release[:2]] == 1]

    def release(self, version: Version | None) -> Verdict:
        # `trust_version` plays no part: it is about source trees, and those never count as pins.
        patch = self._patch
        if version is None:
            return Verdict("untested", "untested, as it is not a PEP 440 version")
        if self._is_a_bare_diff:
            is_its_own = self._made_for and self._made_for.key == version.key
            return Verdict("affected") if is_its_own else _ONLY_THE_CODE_TELLS
        if patch.names(version):
            return Verdict("affected")
        if not version.is_final:
            return Verdict("untested", "untested, as it is a dev build or a pre-release")
        if patch.last_tested and version.key > patch.last_tested.key:
            return Verdict("untested", f"untested, as it is newer than {patch.tested}")
        if patch.is_affected(version):
            return Verdict("affected")
        if self._is_before_measured(version):
            first = self._measured[0]
            is_sibling = first in self._lone and version.starts_with(0, first.release[:2])
            if not is_sibling or patch.is_affected(first):
                reason = f"it is older than the first measured release, {first.text}"
                return Verdict("undecided", reason)
        return Verdict("clean")

    def range(self, text: str) -> Verdict:
        """Releases newer than the tested one count only where the range has no others."""
        if self._is_a_bare_diff:
            has_its_own = self._made_for and ranges.admits(text, self._made_for)
            return Verdict("some") if has_its_own else _ONLY_THE_CODE_TELLS
        verdicts = [self.release(version) for version in self.allowed(text)]
        if not verdicts:
            return Verdict("undecided", "no release is in this range")
        words = {verdict.word for verdict in verdicts} - {"untested"}
        if "affected" in words:
            return Verdict("affected" if len(words) == 1 else "some")
        return Verdict("clean") if "clean" in words else verdicts[0]

    def allowed(self, text: str) -> list[Version]:
        """Oldest first. Published releases where those are known, and else stand-ins for all."""
        tested = [Specifier(f"<={self._patch.tested}")] if self._patch.tested else []
        first = [Specifier(f"<{each.text}") for each in self._measured[:1]]
        samples = ranges.samples([*ranges.specifiers(text), *self._patch.affected, *tested, *first])
        earlier = (
            version_of(f"{lone.release[0]}.{lone.release[1]}.{number}")
            for lone in self._lone
            for number in range(sum(lone.release[2:3]))
        )
        # Whoever wrote `>=0.10.2` had that release in mind.
        lowest = (
            bound
            for specifier in ranges.specifiers(text)
            for operator, bound in specifier.clauses
            if operator in (">=", "~=", "==") and self._measured
        )
        known = [
            version
            for version in (*self._measured, *earlier, *lowest)
            if version.is_final and ranges.admits(text, version)
        ]
        others = filter(self._is_before_measured, samples) if known else samples
        found = [*known, *(version for version in others if ranges.admits(text, version))]
        return sorted(found, key=lambda version: version.key)

    def _is_before_measured(self, version: Version) -> bool:
        return bool(self._measured) and version.key < self._measured[0].key


def meets(patch: Declaration, name: str, text: str, is_range: bool) -> bool | None:
    """Whether a pin or a range gives a patch the distribution that it `requires`, if it tells."""
    if not is_range:
        return patch.is_met(name, parse(text)) if parse(text) else None
    samples = ranges.samples([*ranges.specifiers(text), *patch.required[name]])
    answers = {patch.is_met(name, each) for each in samples if ranges.admits(text, each)}
    return answers.pop() if len(answers) == 1 else None
