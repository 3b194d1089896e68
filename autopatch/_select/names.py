"""Turning the names that a person typed into patches."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from .._catalogue.entries import Entry
from .._patch.declaration import KINDS
from .settings import Settings, normalize, word_matches

_KINDS = set(map(normalize, KINDS))


class UnknownName(LookupError):
    pass


def matching(word: str, entries: list[Entry]) -> list[Entry]:
    if normalize(word) not in _KINDS:
        return [entry for entry in entries if word_matches(word, entry.id)]
    declarations = ((entry, entry.declaration()) for entry in entries)
    return [
        entry
        for entry, each in declarations
        if word_matches(word, entry.id, each.kind if each else None)
    ]


def is_known(word: str, entries: list[Entry]) -> bool:
    return normalize(word) in _KINDS or bool(matching(word, entries))


def resolve(words: Iterable[str], entries: list[Entry]) -> list[Entry]:
    """The patches that these ids, libraries, globs or kinds name."""
    chosen: set[Entry] = set()
    for word in words:
        if not is_known(word, entries):
            raise UnknownName(f"no patch or library is named {word!r}{suggestion(word, entries)}")
        chosen.update(matching(word, entries))
    return [entry for entry in entries if entry in chosen]


def unknown_names(settings: Settings, entries: list[Entry]) -> list[str]:
    """A message for each name in the settings that matches nothing."""
    return [
        f"{names.origin} names {word!r}, which matches no patch{suggestion(word, entries)}"
        for names in (*settings.disable, *settings.enable)
        for word in names.words
        if not is_known(word, entries)
    ]


def suggestion(word: str, entries: list[Entry]) -> str:
    names = {normalize(kind): kind for kind in KINDS}
    names |= {normalize(entry.name): entry.id for entry in entries}
    names |= {normalize(name): name for entry in entries for name in (entry.id, entry.library)}
    nearest = difflib.get_close_matches(normalize(word), names, n=1, cutoff=0.4)
    return f"; did you mean {names[nearest[0]]}?" if nearest else ""
