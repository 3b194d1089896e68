"""What all of a project's mentions of one distribution hold it to."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from typing import NamedTuple

from .._base.versions import parse
from . import ranges
from .libraries import Libraries, Role
from .model import Dependency, Project

UNKNOWN = "unknown"


class Held(NamedTuple):
    """One release, a range, or neither. Markers are ignored, so a project can have several."""

    text: str
    place: str
    is_range: bool = False
    why_unknown: str = ""

    @property
    def is_pin(self) -> bool:
        return not (self.is_range or self.why_unknown)


def holdings(project: Project, libraries: Libraries) -> dict[str, list[Held]]:
    """By distribution."""
    mentions: dict[str, dict[Role, list[Dependency]]] = defaultdict(lambda: defaultdict(list))
    for mention in project.dependencies:
        if relation := libraries.relation(mention.name):
            mentions[relation.distribution][relation.role].append(mention)
    dropped = {mention.name for mention in project.dropped}
    held = {}
    for name, roles in mentions.items():
        forks = roles["fork"]
        own = [each for each in roles["same"] if not any(_meet(each, fork) for fork in forks)]
        held[name] = _held(own) + [
            Held(
                UNKNOWN, fork.place, why_unknown=f"{fork.name} is a fork, with versions of its own"
            )
            for fork in forks
        ]
        if not held[name] and name not in dropped:
            first = roles["companion"][0]
            why = f"only {first.name} is named, which does not hold the patched code"
            held[name] = [Held(UNKNOWN, first.place, why_unknown=why)]
    return held


def _meet(own: Dependency, fork: Dependency) -> bool:
    """Whether every install that has the library has the fork too, which may overwrite it."""
    return fork.group in ("", own.group) and not _have_other_markers(own, fork)


def _have_other_markers(first: Dependency, second: Dependency) -> bool:
    return bool(first.marker and second.marker and first.marker != second.marker)


def _held(mentions: list[Dependency]) -> list[Held]:
    # Mentions that differ only in place are one.
    distinct = {mention._replace(place=""): mention for mention in reversed(mentions)}
    mentions = list(reversed(distinct.values()))
    pins = [mention for mention in mentions if mention.version is not None]
    held: dict[object, Held] = {}
    for pin in pins:
        # 1.4, 1.4.0 and 1.4+cu128 are one release.
        version = parse(pin.version)
        held.setdefault(version.key if version else pin.version, Held(pin.version or "", pin.place))
    for mention in mentions:
        if mention.range is not None and not any(_settles(pin, mention) for pin in pins):
            others = (each.range or "" for each in mentions if _narrows(each, mention))
            text = reduce(ranges.intersection, dict.fromkeys(others), "")
            held.setdefault(text, Held(text, mention.place, is_range=True))
        elif mention.version is None and mention.range is None:
            held.setdefault(mention.why, Held(UNKNOWN, mention.place, why_unknown=mention.why))
    return list(held.values())


def _settles(pin: Dependency, loose: Dependency) -> bool:
    """Whether an install that has this range also has the pin, as from a constraints file."""
    if pin.group not in ("", loose.group) or _have_other_markers(pin, loose):
        return False
    version = parse(pin.version)
    return not loose.range or bool(version and ranges.admits(loose.range, version))


def _narrows(other: Dependency, loose: Dependency) -> bool:
    return (
        other.range is not None
        and other.origin == loose.origin
        and other.group in ("", loose.group)
        and other.marker in ("", loose.marker)
    )
