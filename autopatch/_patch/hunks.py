"""Finding the place of a hunk in a file that may have changed since. A doubt is a conflict."""

from __future__ import annotations

from .edits import Conflict

MOST_FUZZ = 2  # lines of outer context that may have drifted, on each side


class Hunk:
    """`lines` are pairs of " ", "-" or "+" and a line without its end. `start` counts from 1."""

    def __init__(self, start: int, heading: str, lines: list[tuple[str, str]]) -> None:
        self.start = start
        self.heading = heading.strip()
        self.lines = lines
        changed = [index for index, (sign, _) in enumerate(lines) if sign != " "]
        self.leading = changed[0] if changed else len(lines)
        self.trailing = len(lines) - changed[-1] - 1 if changed else 0

    def side(self, sign: str, before: int = 0, after: int = 0) -> list[str]:
        """The old ("-") or new ("+") lines, less this much outer context."""
        lines = self.lines[before : len(self.lines) - after]
        return [text for mark, text in lines if mark in (" ", sign)]


def place(hunk: Hunk, lines: list[str], expected: int) -> tuple[int, bool]:
    """The index at which the hunk's first line belongs, and whether its change is there already.

    `lines` have no space at their ends, which editors strip from a diff.
    `expected` is the index that its header and the hunks before it suggest.
    """
    for fuzz in range(MOST_FUZZ + 1):
        # One line of context stays on each side that has any.
        before, after = (max(0, min(fuzz, size - 1)) for size in (hunk.leading, hunk.trailing))
        old, new = (list(map(str.rstrip, hunk.side(sign, before, after))) for sign in "-+")
        olds, news = (
            [
                at - before
                for at in _occurrences(block, lines)
                if _is_plausible(hunk, block, at, lines)
            ]
            if block
            else []
            for block in (old, new)
        )
        if not old and not lines:
            return 0, False
        # Where one side holds the other, the longer one says what is there.
        if len(new) > len(old):
            olds = [at for at in olds if not any(0 <= at - n <= len(new) - len(old) for n in news)]
        elif len(old) > len(new):
            news = [at for at in news if not any(0 <= at - o <= len(old) - len(new) for o in olds)]
        found = [(at, False) for at in olds] + [(at, True) for at in news]
        exact = [each for each in found if each[0] == expected]
        if exact and not fuzz:
            return exact[0]
        found = [each for each in found if _is_under_heading(hunk, lines, each[0] + hunk.leading)]
        if len(found) == 1 and (not fuzz or sum(bool(line.strip()) for line in old) > 1):
            return found[0]
        if found:
            raise Conflict(f"the hunk at line {hunk.start} has no certain place")
    raise Conflict(f"the hunk at line {hunk.start} does not match")


def _occurrences(block: list[str], lines: list[str]) -> list[int]:
    found: list[int] = []
    start = 0
    while True:
        try:
            start = lines.index(block[0], start) + 1
        except ValueError:
            return found
        if lines[start - 1 : start - 1 + len(block)] == block:
            found.append(start - 1)


def _is_plausible(hunk: Hunk, block: list[str], at: int, lines: list[str]) -> bool:
    """Context on one side alone means that the hunk touches an end of the file."""
    if hunk.leading and not hunk.trailing:
        return at + len(block) == len(lines)
    return not (hunk.trailing and not hunk.leading and hunk.start <= 1 and at)


def _is_under_heading(hunk: Hunk, lines: list[str], first_change: int) -> bool:
    """Similar functions share lines. The heading says in which one the hunk was made."""
    opening = [text for _, text in hunk.lines[: hunk.leading + 1]]
    if not hunk.heading.startswith(("def ", "class ", "async def ")) or any(
        map(is_heading, opening)
    ):
        return True
    name = hunk.heading.partition("(")[0].partition(":")[0]
    above = next(filter(is_heading, reversed(lines[: max(first_change, 0)])), "")
    return above.partition("(")[0].partition(":")[0] == name or not any(
        line.startswith((f"{name}(", f"{name}:")) for line in lines
    )


def is_heading(line: str) -> bool:
    """By git's default rule."""
    return line[:1].isalpha() or line[:1] in ("_", "$")
