"""pip's requirements and constraints files, with their includes."""

from __future__ import annotations

import os
import re
from itertools import pairwise
from optparse import Values
from urllib.parse import unquote

from .model import PinError, Project, Text, quoted
from .requirement import add_location, add_requirement, check_length
from .text import read_text

MAX_INCLUDE_DEPTH = 50

_TRAILING_OPTION = re.compile(r"\s-(?:-[a-z]|[Cfi])")
# Not shlex, which would eat the backslashes of a path that was written on Windows.
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""")
_LONG_OPTION = re.compile(r"(--[a-z][a-z-]*)(=?)")
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_CONTINUED_COMMENT = re.compile(r"\s*[^#\s].*\s#.*\\")


class RequirementsReader:
    """A constraint counts like a requirement: if its library is installed, it is that release.

    A bad line or a missing include is noted in the project's `errors`, and the rest is still read.
    """

    def __init__(self, project: Project, group: str = "") -> None:
        self._project = project
        self._group = group
        self._reading: dict[str, str] = {}  # the chain of includes: real path to path as given
        self._done: set[str] = set()

    def read(self, path: str, text: str) -> None:
        from pip_requirements_parser import TextLine, preprocess

        lines = [line.rstrip() for line in text.split("\n")]
        real_path = os.path.realpath(path)
        self._reading[real_path] = path
        has_failed = False
        for line in preprocess("\n".join(lines)):
            if isinstance(line, TextLine):
                try:
                    self.read_line(line.line, path, f"{path}:{line.line_number}")
                except PinError as error:
                    # The first is enough to act on, and a file of another kind has hundreds.
                    self._project.errors += [] if has_failed else [str(error)]
                    self._project.partly_read.append(Text(path, line.line, line.line_number))
                    has_failed = True
            elif "=" in line.line:  # a comment, perhaps on what is installed by other means
                self._project.partly_read.append(Text(path, line.line, line.line_number))
        for number, (line, following) in enumerate(pairwise(lines), 2):
            if "#" in line and _CONTINUED_COMMENT.fullmatch(line) and following:
                reason = "for pip it is part of the comment above, which ends in a backslash"
                self._project.skip(f"{path}:{number}", following, reason)
        del self._reading[real_path]
        self._done.add(real_path)

    def read_line(self, line: str, path: str, place: str) -> None:
        if line.startswith("-"):
            self._read_options(line, path, place)
        else:
            requirement = _TRAILING_OPTION.split(line, maxsplit=1)[0]
            add_requirement(self._project, requirement, place, self._group)

    def include(self, target: str, including: str, place: str) -> None:
        try:
            path = self._locate(target, including, place)
            text = read_text(path) if path else ""
        except PinError as error:
            self._project.errors.append(f"{place}: {error}")
            return
        if path:
            self.read(path, text)

    def _locate(self, target: str, including: str, place: str) -> str | None:
        """None for a file that is not to be read, or not again."""
        if target.startswith("file:///"):
            target = unquote(target.removeprefix("file://"))
        elif _URL.match(target) or "${" in target:
            reason = "variables are not expanded" if "${" in target else "URLs are not fetched"
            self._project.skip(place, target, reason)
            return None
        if "\0" in target:
            raise PinError(f"{quoted(target)} is not a file name")
        path = os.path.join(os.path.dirname(including), target.removeprefix("file:"))
        if not os.path.exists(path):
            path = path.replace("\\", "/")  # as written on Windows
        real_path = os.path.realpath(path)
        if real_path in self._reading:
            chain = " -> ".join([*self._reading.values(), path])
            raise PinError(f"the includes form a cycle: {chain}")
        if len(self._reading) > MAX_INCLUDE_DEPTH:
            raise PinError(f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
        return None if real_path in self._done else path

    def _read_options(self, line: str, path: str, place: str) -> None:
        options, stray = _parse_options(line, place)
        targets = [*options.editables, *options.requirements, *options.constraints]
        if not targets:
            if stray:
                self._project.skip(place, " ".join(stray), "pip ignores it after an option")
            return
        first = " ".join([targets[0], *stray])  # a path with a space and no quotes
        if options.editables:
            add_location(self._project, first, place, self._group)
        else:
            self.include(first, path, place)
        for target in targets[1:]:
            self._project.skip(place, target, "pip follows only one -e, -r or -c of a line")


def _parse_options(line: str, place: str) -> tuple[Values, list[str]]:
    from pip_requirements_parser import OptionParsingError, build_parser

    check_length(line, place)
    words = [_unquoted(word) for word in _WORD.findall(line)]
    if "-" in words:
        raise PinError(f"{place}: '-' is not an option of pip")
    parser = build_parser()
    # The parser also has uv's `--requirements`, which would make this start ambiguous.
    words = [re.sub(r"^--requirem[en]*(?==|$)", "--requirement", word) for word in words]
    parser.add_option("-C", "--config-settings")
    for name in ("--all-releases", "--only-final", "--uploaded-prior-to"):
        parser.add_option(name)
    known = [option.get_opt_string() for option in parser.option_list]
    for option in filter(None, map(_LONG_OPTION.match, words)):
        # uv and newer pips have more. pip takes the start of a long option for the whole.
        if not any(name.startswith(option[1]) for name in known):
            parser.add_option(option[1], action="store" if option[2] else "store_true")
            known.append(option[1])
    try:
        options, stray = parser.parse_args(words)
    except OptionParsingError as error:
        problem = " ".join(error.msg.rpartition("error: ")[2].split())
        raise PinError(f"{place}: {quoted(line)} is not a line for pip: {problem}") from error
    return options, stray


def _unquoted(word: str) -> str:
    return re.sub(r""""([^"]*)"|'([^']*)'|\\( )""", r"\1\2\3", word)
