"""What every file format is read into."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._base.versions import normalize

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
# A source tree reports some version, but holds other code than the release of that number.
SOURCE_TREE = "it comes from a source tree, a URL or a path, which names no release"


class PinError(Exception):
    """A file that can't be read as pins. The message names the place and the cause."""


class Dependency(NamedTuple):
    """One mention of a distribution. With neither `version` nor `range`, `why` says why not."""

    name: str
    place: str
    version: str | None = None
    range: str | None = None  # PEP 440 specifiers, with `||` between alternatives; "" allows any
    marker: str = ""
    group: str = ""  # an extra, a group or an environment, which an install can leave out
    why: str = SOURCE_TREE
    origin: str = ""  # which file of a folder: the ranges of two need not hold together


class Text(NamedTuple):
    path: str
    text: str
    first_line: int = 1


class Project:
    """What is installed together."""

    def __init__(self) -> None:
        self.dependencies: list[Dependency] = []
        # Read, but then overridden or excluded.
        self.dropped: list[Dependency] = []
        # What may bring in a library, but can't be read without fetching or building it.
        self.skipped: list[str] = []
        # Text that is read in part or not at all, and so is searched for the libraries' names.
        self.partly_read: list[Text] = []
        self.errors: list[str] = []
        # A lock file names all that is installed. Other files leave out indirect dependencies.
        self.is_lock = False

    def skip(self, place: str, what: str, reason: str) -> None:
        self.skipped.append(f"{place}: {quoted(what)} ({reason})")

    def drop(self, names: set[str]) -> None:
        self.dropped += [each for each in self.dependencies if each.name in names]
        self.dependencies = [each for each in self.dependencies if each.name not in names]

    def absorb(self, other: Project) -> None:
        self.dependencies += other.dependencies
        self.dropped += other.dropped
        self.skipped += other.skipped
        self.partly_read += other.partly_read
        self.errors += other.errors


def checked_name(name: str, place: str) -> str:
    """The normalized name. A mangled one would match no library, and so pass in silence."""
    if not re.fullmatch(NAME, name):
        problem = f"{quoted(name)} is not a package name" if name else "a package name is missing"
        raise PinError(f"{place}: {problem}")
    return normalize(name)


def quoted(text: str) -> str:
    """A user's text for a message: short, printable, and without the tokens that URLs carry."""
    text = re.sub(r"(?<=://)[^/\s]*@|(?<=\?)[^\s#]+", "***", text)
    return repr(text if len(text) <= 100 else f"{text[:100]}...")
