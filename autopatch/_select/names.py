"""Turning the names that a person typed into patches."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from .._catalogue.entries import Entry
from .settings import normalize, word_matches


class UnknownName(LookupError):
    pass


def resolve(words: Iterable[str], entries: list[Entry]) -> list[Entry]:
    """The patches that these ids, libraries or globs name."""
    chosen = set()
    for word in words:
        matches = [entry.id for entry in entries if word_matches(word, entry.id)]
        if not matches:
            raise UnknownName(f"no patch or library is named {word!r}{suggestion(word, entries)}")
        chosen.update(matches)
    return [entry for entry in entries if entry.id in chosen]


def suggestion(word: str, entries: list[Entry]) -> str:
    names = {normalize(entry.name): entry.id for entry in entries}
    names |= {normalize(name): name for entry in entries for name in (entry.id, entry.library)}
    nearest = difflib.get_close_matches(normalize(word), names, n=1, cutoff=0.4)
    return f"; did you mean {names[nearest[0]]}?" if nearest else ""
