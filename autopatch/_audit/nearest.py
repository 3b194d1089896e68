"""The nearest releases, on either side of a pin, that are known not to have a bug."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._base.versions import Version, parse
from .._catalogue import measured
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration

# The clauses that leave out the very release they name.
_EXCLUDED_BOUND = re.compile(r"(?:[<>](?!=)|!=)\s*([^,\s]+)")


class Nearest(NamedTuple):
    newer: str | None
    older: str | None


def nearest_without(entry: Entry, patch: Declaration, pin: Version) -> Nearest:
    clean = sorted(
        (version.key, text)
        for text in measured_releases(entry) or _bounds(patch)
        if (version := parse(text))
        and version.is_final
        and not (patch.last_tested and version.key > patch.last_tested.key)
        and not patch.is_affected(parse(text))
    )
    return Nearest(
        newer=next((text for key, text in clean if key > pin.key), None),
        older=next((text for key, text in reversed(clean) if key < pin.key), None),
    )


def measured_releases(entry: Entry) -> list[str]:
    """Oldest first. Empty for a third-party patch, even one for a built-in library."""
    return measured.releases(entry.library) if entry.is_built_in else []


def _bounds(patch: Declaration) -> list[str]:
    bounds: list[str] = _EXCLUDED_BOUND.findall(",".join(patch.affects))
    return [*bounds, patch.tested] if patch.tested else bounds
