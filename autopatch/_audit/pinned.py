"""The releases to which all the mentions of one distribution hold it."""

from __future__ import annotations

from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from .._base.versions import parse
from .model import Dependency


class Pinned(NamedTuple):
    versions: list[str]  # Markers are ignored, so there can be several.
    loose: list[Dependency]  # the mentions that leave the release open


def pinned(mentions: list[Dependency]) -> Pinned:
    # Mentions that differ only in place are one.
    distinct = {mention._replace(place=""): mention for mention in reversed(mentions)}
    mentions = list(reversed(distinct.values()))
    pins = [mention for mention in mentions if mention.version is not None]
    versions: dict[object, str] = {}
    for text in filter(None, (pin.version for pin in pins)):
        # 1.4, 1.4.0 and 1.4+cu128 are one release.
        version = parse(text)
        versions.setdefault(version.key if version else text, text)
    loose = [
        mention
        for mention in mentions
        if mention.version is None and not any(_settles(pin, mention) for pin in pins)
    ]
    return Pinned(list(versions.values()), loose)


def _settles(pin: Dependency, loose: Dependency) -> bool:
    """Whether an install that has this range also has the pin, as from a constraints file."""
    if loose.range is None or pin.group not in ("", loose.group):
        return False
    if pin.marker and loose.marker and pin.marker != loose.marker:
        return False
    try:
        return SpecifierSet(loose.range).contains(pin.version or "", prereleases=True)
    except ValueError:  # Poetry's `^1.2`, or a version that only `===` takes
        return False
