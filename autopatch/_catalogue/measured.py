"""The releases on which the built-in catalogue was measured."""

from __future__ import annotations

import json
from pathlib import Path

# Written by `python -m tools.patch_table` from the release matrix.
FILE = Path(__file__).with_name("measured.json")


def releases(library: str) -> list[str]:
    """Published releases, oldest first, pre-releases included. Empty for another library."""
    found: list[str] = json.loads(FILE.read_text(encoding="utf-8")).get(library, [])
    return found
