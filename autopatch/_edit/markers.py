"""Showing the changes that found no place: as a report, and as conflict markers in a file."""

from __future__ import annotations

import re

from .placing import Failure
from .source import Draft, Splice

_MARKER = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)
_MOST_FAILURES, _MOST_LINES = 50, 20


def describe(failures: list[Failure], draft: Draft) -> str:
    """Each failure with the text that the diff expects, and the text at the likeliest place."""
    output = []
    for failure in failures[:_MOST_FAILURES]:
        output += [
            "",
            f"{str(failure)[0].upper()}{str(failure)[1:]}." if failure.hunk else f"{failure}.",
        ]
        source, guess = draft.file(failure.name), failure.guess
        if source and guess and failure.hunk:
            above, below = failure.context
            start = max(guess.start - len(above), 0)
            output += ["  Expected:", *_quoted([*above, *failure.expected, *below])]
            output += [f"  Found at line {start + 1}:"]
            output += _quoted(source.lines[start : guess.end + len(below)])
    rest = len(failures) - _MOST_FAILURES
    return "\n".join(output + [f"\nAnd {rest} more."] * (rest > 0))


def _quoted(lines: list[str]) -> list[str]:
    shown = [
        "".join(c if c.isprintable() else " " for c in line[:200]) for line in lines[:_MOST_LINES]
    ]
    return [f"    | {line}".rstrip() for line in shown + ["..."] * (len(lines) > _MOST_LINES)]


def with_markers(name: str, failures: list[Failure], draft: Draft) -> list[str]:
    """The lines of one file of the draft, with git's three-way markers for each of its failures."""
    source = draft.file(name)
    lines, output, position = source.lines if source else [], [], 0
    ours = [(each.guess or Splice(0, 0, []), each) for each in failures if each.name == name]
    for (start, end, new), failure in sorted(ours, key=lambda pair: pair[0][:2]):
        start, end = max(start, position), max(end, position)
        output += [*lines[position:start], "<<<<<<< installed", *lines[start:end]]
        output += ["||||||| expected by the diff", *failure.expected, "=======", *new]
        output.append(f">>>>>>> the diff: {failure}")
        position = end
    return output + lines[position:]


def has_markers(text: str) -> bool:
    return bool(_MARKER.search(text))
