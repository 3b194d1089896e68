"""The nearest release that has a fix, which may also word it more simply."""

from __future__ import annotations

from collections.abc import Callable

from .candidates import Candidates
from .changes import Change
from .front import Front, Group
from .ranking import Suspect

_SMALL = 20  # lines


def nearest(front: Front, far: Group, passes: Callable[[Group], bool]) -> Group:
    """`far` passes, and so does the result. A release with the same changes costs no trial."""
    suspects = [e for e in front.opened.values() if any(_concerns(e, c) for c in far.changes)]
    at_hand = {each.release.label: each for each in front.rungs}
    labels = front.ladder.labels_up_to(far.rung.release.label)
    best, low, high = far, -1, len(labels) - 1
    while high - low > 1:
        fetched = [index for index in range(low + 1, high) if labels[index] in at_hand]
        middle = fetched[len(fetched) // 2] if fetched else (low + high) // 2
        rung = at_hand.get(labels[middle]) or Candidates(
            front.installed, front.ladder.release(labels[middle]), front.words
        )
        for suspect in suspects:
            rung.consider(suspect)
        if (group := _counterpart(front, rung, best, passes)) and group.draft():
            high, best = middle, group
        else:
            low = middle
    return best if best.size <= far.size + _SMALL and passes(best) else far


def _counterpart(
    front: Front, rung: Candidates, fix: Group, passes: Callable[[Group], bool]
) -> Group | None:
    rung.settle(lambda each, _: any(_overlaps(each, change) for change in fix.changes))
    usable = front.usable(rung)
    overlapping = [[each for each in usable if _overlaps(each, change)] for change in fix.changes]
    # The far release may have needed several changes for what a nearer one does with one.
    if not (any if fix.size > _SMALL else all)(overlapping):
        return None
    changes = list(dict.fromkeys(each for some in overlapping for each in some))
    keys = {each.key for each in fix.changes}
    if keys <= {each.key for each in changes}:
        return Group(rung, [each for each in changes if each.key in keys])
    is_untested = any(each.key not in front.tested for each in changes)
    return Group(rung, changes) if is_untested and passes(Group(rung, changes)) else None


def _concerns(suspect: Suspect, change: Change) -> bool:
    return suspect.file == change.file and (suspect.scope == change.scope or not change.functions)


def _overlaps(one: Change, other: Change) -> bool:
    is_near = one.splice.start <= other.splice.end and other.splice.start <= one.splice.end
    return one.key == other.key or ((one.file, one.scope) == (other.file, other.scope) and is_near)
