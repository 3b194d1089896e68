"""pip's requirements and constraints files, with their includes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from .model import PinError, Project, quoted
from .requirement import add_location, add_requirement, check_length
from .text import read_text

MAX_INCLUDE_DEPTH = 50

_COMMENT = re.compile(r"(?:^|\s)#")
_TRAILING_OPTION = re.compile(r"\s-(?:-[a-z]|[Cfi])")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""")
_OPTION = re.compile(r"(--[a-z][a-z-]*)(?:=(.*))?|(-[rceifC])(.*)")
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_FLAGS = {"--pre", "--no-index", "--no-deps", "--prefer-binary", "--require-hashes"}
# What pasting from a web page or a chat leaves behind.
_PASTED = {0xA0: " ", 0x200B: None}


class RequirementsReader:
    """A constraint counts like a requirement: if its library is installed, it is that release."""

    def __init__(self, project: Project, group: str = "") -> None:
        self._project = project
        self._group = group
        self._reading: dict[str, str] = {}  # the chain of includes: real path to path as given
        self._done: set[str] = set()

    def read(self, path: str, text: str) -> None:
        real_path = os.path.realpath(path)
        self._reading[real_path] = path
        for number, line in _logical_lines(text):
            place = f"{path}:{number}"
            if line.startswith("-"):
                self._read_options(line, path, place)
            else:
                requirement = _TRAILING_OPTION.split(line, maxsplit=1)[0]
                add_requirement(self._project, requirement, place, self._group)
        del self._reading[real_path]
        self._done.add(real_path)

    def include(self, target: str, including: str, place: str) -> None:
        if target.startswith("file:///"):
            target = unquote(target.removeprefix("file://"))
        elif _URL.match(target) or "${" in target:
            reason = "variables are not expanded" if "${" in target else "URLs are not fetched"
            self._project.skip(place, target, reason)
            return
        if "\0" in target:
            raise PinError(f"{place}: {quoted(target)} is not a file name")
        path = os.path.join(os.path.dirname(including), target)
        if not os.path.exists(path):
            path = path.replace("\\", "/")  # as written on Windows
        real_path = os.path.realpath(path)
        if real_path in self._done:
            return
        if real_path in self._reading:
            chain = " -> ".join([*self._reading.values(), path])
            raise PinError(f"{place}: the includes form a cycle: {chain}")
        if len(self._reading) > MAX_INCLUDE_DEPTH:
            raise PinError(f"{place}: includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
        try:
            text = read_text(path)
        except PinError as error:
            raise PinError(f"{place}: {error}") from error
        self.read(path, text)

    def _read_options(self, line: str, path: str, place: str) -> None:
        for option, words in _options(line, place):
            if _is(option, "-r", "--requirement") or _is(option, "-c", "--constraint"):
                if not words:
                    raise PinError(f"{place}: {option} needs a file")
                self.include(" ".join(words), path, place)
            elif _is(option, "-e", "--editable"):
                add_location(self._project, " ".join(words), place)
            elif stray := words[0 if option in _FLAGS else 1 :]:
                self._project.skip(place, " ".join(stray), "pip ignores it after an option")


def _options(line: str, place: str) -> list[tuple[str, list[str]]]:
    """Each option of a line that starts with one, and the words that follow it."""
    check_length(line, place)
    options: list[tuple[str, list[str]]] = []
    for word in map(_unquoted, _WORD.findall(line)):
        if not word.startswith("-"):
            options[-1][1].append(word)
        elif option := _OPTION.fullmatch(word):
            name, *attached = filter(None, option.groups())
            options.append((name, attached))
        else:
            raise PinError(f"{place}: {quoted(word)} is not an option of pip")
    return options


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, and continuations joined, each with the number of its first line."""
    if not text.isascii():
        text = text.translate(_PASTED)
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if "#" in line:
            line = _COMMENT.split(line, maxsplit=1)[0]
        line = line.rstrip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if joined := "".join(parts).strip():
                yield number - len(parts) + 1, joined
            parts.clear()


def _is(option: str, short: str, long: str) -> bool:
    """pip takes the start of a long option for the whole."""
    return option == short or (len(option) > 3 and long.startswith(option))


def _unquoted(word: str) -> str:
    return re.sub(r""""([^"]*)"|'([^']*)'|\\( )""", r"\1\2\3", word)
