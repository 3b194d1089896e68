"""Cutting a set of changes that passes down to those that the command needs."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate

from .candidates import Candidates
from .changes import Change

Changes = list[Change]
# A run of neighbouring changes is one thought of upstream's. Only a long one is taken apart.
_MOST_LINES_KEPT_TOGETHER = 12


def narrowed(changes: Changes, rung: Candidates, passes: Callable[[Changes], bool]) -> Changes:
    """First by function, then by run of changed lines, then by statement."""

    def statement(change: Change) -> object:
        run = rung.with_needs(each for each in changes if each.block is change.block)
        return change if sum(e.size for e in run) > _MOST_LINES_KEPT_TOGETHER else change.block

    for unit in (lambda each: (each.file, each.scope), lambda each: each.block, statement):
        groups: dict[object, Changes] = {}
        for change in changes:
            groups.setdefault(unit(change), []).append(change)
        weighed = [(max(rung.weights[each] for each in group), group) for group in groups.values()]
        changes = _needed(sorted(weighed, key=lambda pair: -pair[0]), passes)
    return changes


def _needed(groups: list[tuple[float, Changes]], passes: Callable[[Changes], bool]) -> Changes:
    """Bisect, by weight, for the shortest prefix that passes. Its last group is needed; repeat."""
    kept: Changes = []
    while groups and not (kept and passes(kept)):
        # The prefix of length `high` passes, and that of `low` does not.
        low, high = 0, len(groups)
        while high - low > 1:
            sums = list(accumulate(weight for weight, _ in groups[low:high]))
            middle = low + 1 + min(range(len(sums) - 1), key=lambda n: abs(sums[n] - sums[-1] / 2))
            if passes(kept + [change for _, group in groups[:middle] for change in group]):
                high = middle
            else:
                low = middle
        kept += groups[high - 1][1]
        groups = groups[: high - 1]
    return kept
