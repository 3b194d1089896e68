"""The differences between two lists of lines, in a time that grows with their length."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from difflib import SequenceMatcher

from .source import Splice

# difflib takes the square of the length. Between unique lines it gets only short stretches.
_MOST_PAIRS = 250_000


def changes_between(old: list[str], new: list[str]) -> list[Splice]:
    changes: list[Splice] = []
    pending = [(0, len(old), 0, len(new))]
    while pending:
        start, end, first, last = pending.pop()
        while start < end and first < last and old[start] == new[first]:
            start, first = start + 1, first + 1
        while start < end and first < last and old[end - 1] == new[last - 1]:
            end, last = end - 1, last - 1
        if pairs := _unique_pairs(old[start:end], new[first:last]):
            bounds = [(-1, -1), *pairs, (end - start, last - first)]
            for (a, b), (c, d) in zip(bounds[-2::-1], bounds[::-1], strict=False):
                pending.append((start + a + 1, start + c, first + b + 1, first + d))
        elif (end - start) * (last - first) > _MOST_PAIRS:
            changes.append(Splice(start, end, new[first:last]))
        elif start < end or first < last:
            matcher = SequenceMatcher(None, old[start:end], new[first:last], autojunk=False)
            changes += [
                Splice(start + a, start + b, new[first + c : first + d])
                for tag, a, b, c, d in matcher.get_opcodes()
                if tag != "equal"
            ]
    return _slid_down(changes, old)


def grouped(changes: list[Splice]) -> list[list[Splice]]:
    """The changes of each hunk: those whose three lines of context would touch."""
    groups: list[list[Splice]] = []
    for change in changes:
        if not groups or change.start - groups[-1][-1].end > 6:
            groups.append([])
        groups[-1].append(change)
    return groups


def _unique_pairs(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The indices of the longest ordered series of lines that occur once on each side."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if in_new[line] == 1 and line.strip()}
    pairs = [
        (i, places[line]) for i, line in enumerate(old) if in_old[line] == 1 and line in places
    ]
    ends: list[int] = []  # For each length, the least index in `new` at which such a series ends.
    lengths = []
    for _, index in pairs:
        lengths.append(bisect_left(ends, index))
        ends[lengths[-1] : lengths[-1] + 1] = [index]
    series: list[tuple[int, int]] = []
    for pair, length in zip(pairs[::-1], lengths[::-1], strict=True):
        if length == len(ends) - 1 - len(series):
            series.append(pair)
    return series[::-1]


def _slid_down(changes: list[Splice], old: list[str]) -> list[Splice]:
    """Move insertions and deletions to the end of a run of equal lines, as git does.

    The context then differs from the changed line, so a file that has the change does not fit it.
    """
    slid: list[Splice] = []
    for start, end, new in reversed(changes):
        limit = slid[-1].start if slid else len(old)
        while end < limit and [old[end]] == (new[:1] if start == end else [old[start]] * (not new)):
            start, end, new = start + 1, end + 1, new[1:] + new[:1]
        if slid and end == limit:
            following = slid.pop()
            end, new = following.end, new + following.new
        slid.append(Splice(start, end, new))
    return slid[::-1]


def first_of_run(change: Splice, old: list[str]) -> int:
    """The highest line to which an insertion or a deletion could move with the same result."""
    start, end, new = change
    moving = [] if new and start < end else new or old[start:end]
    while start and moving[-1:] == [old[start - 1]]:
        start, moving = start - 1, moving[-1:] + moving[:-1]
    return start
