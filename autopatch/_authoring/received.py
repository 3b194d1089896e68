"""A diff as a person got and saved it: from git, a web page, a mail, an editor or a chat."""

from __future__ import annotations

import email
import email.policy
import re
from typing import NamedTuple

from unidiff import patch as unidiff
from unidiff.errors import UnidiffParseError

from .._base.errors import UsageError
from .._base.text import decode
from .._patch.diffs import MAX_BYTES, NO_FILE
from .._patch.hunks import Hunk

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_FIRST_HEADER = re.compile(r"^([ \t>]*)--- .*\n\1\+\+\+ .*?( *)$", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_MOST_LOST_BLANKS = 3


class FileDiff(NamedTuple):
    """`old` is NO_FILE for a new file, and `new` for a deleted one."""

    old: str
    new: str
    hunks: list[Hunk]
    is_move: bool = False  # a rename or a copy

    @property
    def name(self) -> str:
        return self.old if self.new == NO_FILE else self.new


class Received(NamedTuple):
    files: list[FileDiff]
    subject: str


def read(data: bytes, origin: str) -> Received:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{origin} is larger than {MAX_BYTES >> 20} MiB")
    try:
        text = _tidy(decode(data, "surrogateescape"))
        files = parse("".join(f"{line}\n" for line in _with_whole_hunks(text.split("\n"))))
    except (ValueError, UnidiffParseError) as error:
        raise UsageError(f"{origin} cannot be read as a diff: {str(error).strip()}") from None
    if not files:
        is_page = "<html" in text[:2000].lower()
        hint = "; it is a web page, so add .diff to the pull request's address" if is_page else ""
        raise UsageError(f"{origin} holds no unified diff, as `git diff` and `diff -u` write{hint}")
    return Received(files, _subject(text))


def parse(text: str) -> list[FileDiff]:
    return [
        FileDiff(
            _name(file.source_file),
            _name(file.target_file),
            [_hunk(hunk) for hunk in file],
            any(line.startswith(("rename to ", "copy to ")) for line in file.patch_info or ()),
        )
        for file in unidiff.PatchSet(text)
    ]


def _name(header: str) -> str:
    """`diff` puts a date after a tab, which a chat window turns into spaces."""
    name = re.sub(r"\s+(\d{4}-\d\d-\d\d |[A-Z][a-z]{2} [A-Z][a-z]{2} ).*", "", header)
    return re.sub(r"^[abciow]/", "", name.strip().strip('"').replace("\\", "/"))


def _hunk(hunk: unidiff.Hunk) -> Hunk:
    lines = [(line.line_type, line.value.removesuffix("\n")) for line in hunk]
    start = hunk.source_start + (not hunk.source_length)
    return Hunk(start, hunk.section_header, [line for line in lines if line[0] in (" ", "+", "-")])


def _tidy(text: str) -> str:
    """Undo what the way here did to every line alike."""
    text = _COLOUR.sub("", text).replace("\ufeff", "").removesuffix("\x1a")
    if re.search("^\xa0", text, re.MULTILINE):  # No line of a diff starts with a no-break space.
        text = text.replace("\xa0", " ")
    header = _FIRST_HEADER.search(text)
    margin, padding = header.groups() if header else ("", "")
    lines = [
        line.removeprefix(margin) if line.rstrip() != margin.rstrip() else ""
        for line in text.split("\n")
    ]
    return "\n".join(line.rstrip() for line in lines) if padding else "\n".join(lines)


def _with_whole_hunks(lines: list[str]) -> list[str]:
    """The parser would drop in silence the lines of a hunk that its header does not count."""
    kept: list[str] = []
    remaining = lines[::-1]
    while remaining:
        kept.append(remaining.pop())
        header = _HUNK_HEADER.match(kept[-1])
        if not header:
            if kept[-1].startswith(("@@ ", "@@@ ")) or kept[-1] == "@@":
                raise ValueError(f"line {len(kept)} is not a hunk header with two line ranges")
            continue
        number = len(lines) - len(remaining)
        old, new = (int(count or 1) for count in header.groups())
        while (old > 0 or new > 0) and remaining and _is_hunk_line(remaining):
            kept.append(remaining.pop() or " ")
            old -= kept[-1][0] in " -"
            new -= kept[-1][0] in " +"
        is_last = not any(line.startswith(("+", "-", " ")) for line in remaining[-1:])
        if is_last and 0 < old == new <= _MOST_LOST_BLANKS:
            kept += [" "] * old  # Blank context at the very end is easily left behind.
        elif old or new or (remaining and re.match(r"[+-](?!-|\+\+ )", remaining[-1])):
            raise ValueError(f"the hunk at line {number} has other lines than its header counts")
    return kept


def _is_hunk_line(remaining: list[str]) -> bool:
    return remaining[-1][:1] in ("", " ", "+", "-", "\\")


def _subject(text: str) -> str:
    """Of a mail from `git format-patch`, or of `git show`."""
    if mail := re.search(r"^Subject: .*(?:\n[ \t].*)*", text, re.MULTILINE):
        header = email.message_from_string(mail[0], policy=email.policy.default)["Subject"]
        return re.sub(r"^\[PATCH[^]]*\]\s*", "", str(header))
    shown = re.search(r"^commit [0-9a-f]{7,}.*\n(?:\S.*\n)+\n {4}(.+)", text, re.MULTILINE)
    return shown[1] if shown else ""
