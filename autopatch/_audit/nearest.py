"""The nearest releases, on either side of a pin, that are known not to have a bug."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from .._base.versions import Version, parse
from .._catalogue import entries as _catalogue
from .._catalogue import measured as _measured
from .._catalogue.entries import Entry
from .._patch.patch import Patch
from .._select.decide import is_affected

# The clauses that leave out the very release they name.
_EXCLUDED_BOUND = re.compile(r"(?:[<>](?!=)|!=)\s*([^,\s]+)")


class Nearest(NamedTuple):
    newer: str | None
    older: str | None


def nearest_without(entry: Entry, patch: Patch, pin: Version) -> Nearest:
    clean = sorted(
        (version.key, text)
        for text in measured_releases(entry) or _bounds(patch)
        if (version := parse(text))
        and version.is_final
        and not (patch._tested and version.key > patch._tested.key)
        and not is_affected(patch, text)
    )
    return Nearest(
        newer=next((text for key, text in clean if key > pin.key), None),
        older=next((text for key, text in reversed(clean) if key < pin.key), None),
    )


def measured_releases(entry: Entry) -> list[str]:
    """Oldest first. Empty for a third-party patch, even one for a built-in library."""
    is_built_in = entry.library_folder == os.path.join(_catalogue.sources()[0], entry.library)
    return _measured.releases(entry.library) if is_built_in else []


def _bounds(patch: Patch) -> list[str]:
    bounds: list[str] = _EXCLUDED_BOUND.findall(",".join(patch.affects))
    return [*bounds, patch.tested] if patch.tested else bounds
