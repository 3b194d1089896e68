"""A diff as a person got and saved it: from git, a web page, a mail, an editor or a chat."""

from __future__ import annotations

import email
import email.policy
import re
from itertools import pairwise
from typing import NamedTuple

from .diff import MAX_PATH, FileDiff, Hunk, checked_text, parse_diff

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_COLOURED_HEADER = re.compile(r"^[ \t>]*(?:\x1b\[[0-9;]*[mK])+(?:---|@@) ", re.MULTILINE)
# git colours a line at its ends, after its sign, and around white space that it objects to.
_COLOURED_START = re.compile(r"(?:\x1b\[[0-9;]*[mK]|[ \t>])*[-+]?(?:\x1b\[[0-9;]*[mK]|[ \t])*")
_COLOURED_END_REVERSED = re.compile(r"(?:[mK][0-9;]*\[\x1b|[ \t])*")
_FILE_HEADER = re.compile(r"([ \t>]*)(?:--- |diff --git )")
_MAIL = re.compile(r"^(?=From [0-9a-f]{40} )", re.MULTILINE)
_COMMIT = re.compile(r"^(?:From|commit) ([0-9a-f]{40})\b", re.MULTILINE)


class Received(NamedTuple):
    files: list[FileDiff]
    subject: str
    commits: list[str]
    only_in: list[str]  # the files that `diff -r` named and did not show


def read(data: bytes) -> Received:
    """Raises ValueError."""
    text = _tidy(checked_text(data, "surrogateescape"))
    files = [
        file._replace(hunks=[*map(_without_byte_order_mark, file.hunks)])
        for file in parse_diff("".join(map(_without_message, _MAIL.split(text))))
    ]
    if not files:
        is_page = "<html" in text[:2000].lower()
        hint = "; it is a web page, so add .diff to the pull request's address" if is_page else ""
        raise ValueError(f"it holds no unified diff, as `git diff` and `diff -u` write{hint}")
    only_in = re.findall(rf"(?m)^Only in ([^:\n]{{1,{MAX_PATH}}}): (.*)$", text)
    return Received(files, _subject(text), _COMMIT.findall(text), [*map("/".join, only_in)])


def _tidy(text: str) -> str:
    """Undo what the way here did to every line alike. What is inside a line stays."""
    lines = [line.lstrip("\ufeff") for line in text.removesuffix("\x1a").split("\n")]
    if _COLOURED_HEADER.search(text):
        lines = [*map(_without_colour, lines)]
    if any(line.startswith("\xa0") for line in lines):  # No line of a diff starts with one.
        lines = [line.replace("\xa0", " ") for line in lines]
    # A commit's message may quote a diff, which is then indented further than the real one.
    headers = [
        (found[1], following)
        for line, following in pairwise(lines)
        if (found := _FILE_HEADER.match(line))
        and (not line.startswith("--- ", found.end(1)) or following.startswith(f"{found[1]}+++ "))
    ]
    margin, header = min(headers, key=lambda each: len(each[0]), default=("", ""))
    lines = (
        [line.removeprefix(margin) if line.rstrip() != margin.rstrip() else "" for line in lines]
        if margin
        else lines
    )
    return "\n".join(map(str.rstrip, lines) if header.endswith(" ") else lines)


def _without_colour(line: str) -> str:
    if not _COLOUR.sub("", line).lstrip(">").startswith((" ", "+", "-")):
        return _COLOUR.sub("", line)
    start = _COLOURED_START.match(line).end()  # type: ignore[union-attr]
    end = max(start, len(line) - _COLOURED_END_REVERSED.match(line[::-1]).end())  # type: ignore[union-attr]
    return _COLOUR.sub("", line[:start]) + line[start:end] + _COLOUR.sub("", line[end:])


def _without_message(mail: str) -> str:
    """`git format-patch` does not indent the message, so a diff that it quotes looks real."""
    separator = mail.startswith("From ") and re.search(r"(?m)^---\n \S.*\| ", mail)
    return mail[separator.start() :] if separator else mail


def _without_byte_order_mark(hunk: Hunk) -> Hunk:
    """The first line of a file may have one, which is no part of its source."""
    lines = list(hunk.lines)
    for signs in (" -", " +") if not hunk.start else ():
        for index in [index for index, (sign, _) in enumerate(lines) if sign in signs][:1]:
            lines[index] = lines[index][0], lines[index][1].removeprefix("\ufeff")
    return hunk._replace(lines=lines)


def _subject(text: str) -> str:
    """Of a mail from `git format-patch`, or of `git show`."""
    start = text[:20_000]
    if shown := re.search(r"^commit [0-9a-f]{7,}.*\n(?:\S.*\n)+\n {4}(.+)", start, re.MULTILINE):
        return shown[1]
    if mail := re.search(r"^Subject: .*(?:\n[ \t].*)*", start, re.MULTILINE):
        header = email.message_from_string(mail[0], policy=email.policy.default)["Subject"]
        return re.sub(r"^\[PATCH[^]]*\]\s*", "", str(header))
    return ""
