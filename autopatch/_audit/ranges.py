"""Ranges of releases: PEP 440 specifiers, with `||` between alternatives."""

from __future__ import annotations

from collections.abc import Iterable

from .._base.versions import Specifier, Version, specifier_of
from .model import Dependency, quoted


def specifiers(text: str) -> list[Specifier]:
    return [specifier_of(alternative.strip()) for alternative in text.split("||")]


def admits(text: str, version: Version) -> bool:
    return any(specifier.admits(version) for specifier in specifiers(text))


def intersection(first: str, second: str) -> str:
    return _joined([a.text, b.text] for a in specifiers(first) for b in specifiers(second))


def with_range(mention: Dependency, alternatives: list[list[str]], written: str) -> Dependency:
    """From the clauses into which another tool's range was translated."""
    text = _joined(alternatives)
    try:
        specifiers(text)
    except ValueError:
        return mention._replace(why=f"{quoted(written)} is not understood as a range")
    return mention._replace(range=text)


def _joined(alternatives: Iterable[list[str]]) -> str:
    """Lower bounds first, so that equal ranges have one spelling."""
    texts = []
    for alternative in alternatives:
        clauses = {clause for text in alternative for clause in text.split(",") if clause}
        texts.append(",".join(sorted(clauses, key=lambda each: ("~=>".count(each[0]) == 0, each))))
    return " || ".join(dict.fromkeys(texts)) if all(texts) else ""


def samples(among: Iterable[Specifier]) -> list[Version]:
    """A version from every stretch on which none of these specifiers changes its answer."""
    releases: set[tuple[int, ...]] = {(0,)}
    for specifier in among:
        for operator, bound in specifier.clauses:
            releases.add(bound.release)
            if operator in ("~=", "==*", "!=*"):
                prefix = bound.release[:-1] if operator == "~=" else bound.release
                releases.add((*prefix[:-1], prefix[-1] + 1))
    just_above = {(*release, *(0,) * (6 - len(release)), 1) for release in releases}
    return [Version(".".join(map(str, release))) for release in sorted(releases | just_above)]
