"""The `AUTOPATCH_` variables that steer selection and reporting."""

from __future__ import annotations

import os
import sys

from .. import _ON

_OFF = ("0", "false", "no", "off")


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _ON


def normalize(name: str) -> str:
    return name.lower().replace("-", "_")


class Names:
    """A list of ids, libraries and globs, as a person typed it."""

    def __init__(self, text: str) -> None:
        words = text.replace(",", " ").replace(";", " ").split()
        self.words = [word for word in words if word.lower() not in _OFF]

    def match(self, patch_id: str) -> bool:
        return any(word_matches(word, patch_id) for word in self.words)

    def spell_out(self, patch_id: str) -> bool:
        return normalize(patch_id) in map(normalize, self.words)


def word_matches(word: str, patch_id: str) -> bool:
    word, patch_id = normalize(word), normalize(patch_id)
    library = patch_id.partition(".")[0]
    if word in _ON or word in (patch_id, library):
        return True
    if "*" in word or "?" in word or "[" in word:
        from fnmatch import fnmatchcase

        return fnmatchcase(patch_id, word) or fnmatchcase(library, word)
    return False


class Settings:
    """Read as each library is imported, so a program may still set them before that."""

    def __init__(self) -> None:
        self.disable = Names(os.environ.get("AUTOPATCH_DISABLE", ""))
        # Under -I and -E the environment may take code away, but never add any.
        isolated = sys.flags.ignore_environment
        self.enable = Names("" if isolated else os.environ.get("AUTOPATCH_ENABLE", ""))
