"""What every file format is read into."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._base.distributions import normalize as normalize

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"


class PinError(Exception):
    """A file that can't be read as pins. The message names the place and the cause."""


class Dependency(NamedTuple):
    """One mention of a distribution. With neither `version` nor `range` it is a URL or a path."""

    name: str
    place: str
    version: str | None = None
    range: str | None = None  # "" allows any release
    marker: str = ""
    group: str = ""  # an extra or a dependency group, which an install can leave out


class Project:
    def __init__(self) -> None:
        self.dependencies: list[Dependency] = []
        # What may bring in a library, but can't be read without fetching or building it.
        self.skipped: list[str] = []
        # A lock file names all that is installed. Other files leave out indirect dependencies.
        self.is_lock = False

    def skip(self, place: str, what: str, reason: str) -> None:
        self.skipped.append(f"{place}: {quoted(what)} ({reason})")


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
