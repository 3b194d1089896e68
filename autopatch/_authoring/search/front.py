"""The state of the search in one library, towards later or towards earlier releases."""

from __future__ import annotations

import collections
import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from ..._edit.diff import render
from ..._edit.source import Draft
from ..names import Library
from ..target import Target
from .candidates import Candidates
from .changes import Change
from .ladder import Ladder
from .ranking import Suspect, Vocabulary
from .trials import Diff

_DISTANCE = 0.87  # for each step to a release further away, whose code is likelier not to run here
_ANOTHER_FORM = 0.25  # A fix stays in later releases, so a tested change rarely becomes one.
_WORN = 0.7  # for each further trial in which a function's changes were useless, or to blame
_LIGHTER = 0.2  # than the most promising change: the least weight that joins its trial


class Group(NamedTuple):
    """Changes of one release that are tried together. `share` is its chance to run at all."""

    rung: Candidates
    changes: list[Change]
    share: float = 1

    def draft(self) -> Draft | None:
        return self.rung.draft(self.changes)

    @property
    def size(self) -> int:
        return sum(change.size for change in self.rung.with_needs(self.changes))

    @property
    def scopes(self) -> list[str]:
        return list(dict.fromkeys(change.scope or change.file for change in self.changes))


class Front:
    """`base` has the diffs that are in force already. A new one takes the place `order`."""

    def __init__(
        self,
        target: Target,
        base: Draft,
        order: int,
        ladder: Ladder,
        suspects: Iterator[Suspect],
        words: Vocabulary,
    ) -> None:
        self.target, self.order, self.ladder, self.words = target, order, ladder, words
        self.installed = Library(base)
        self.unopened = suspects
        self.opened: dict[tuple[str, str], Suspect] = {}
        self.changed: list[Suspect] = []  # those that some release changes
        self.rungs: list[Candidates] = []
        self.tested: set[object] = set()
        self.banned: set[object] = set()
        self._failures: collections.Counter[tuple[str, str]] = collections.Counter()
        self.floor = 0.0  # A change that weighs less waits for a later round.
        self._tested_spots: set[object] = set()
        self._parts: list[Group] = []
        self._spoilt: set[object] = set()
        self._kept: set[object] = set()

    def widen(self, count: int, seconds_left: Callable[[], float]) -> None:
        """Open suspects until `count` of them have changes."""
        self.rungs = self.rungs or [
            Candidates(self.installed, each, self.words) for each in self.ladder.rungs()
        ]
        while self.rungs and len(self.changed) < count and (suspect := next(self.unopened, None)):
            seconds_left()
            if (suspect.file, suspect.scope) not in self.opened:
                self.open(suspect)
        self.floor = 0.3 * self.changed[count - 1].weight if len(self.changed) >= count else 0

    def open(self, suspect: Suspect) -> None:
        is_new = (suspect.file, suspect.scope) not in self.opened
        self.opened[suspect.file, suspect.scope] = suspect
        if [rung for rung in self.rungs if rung.consider(suspect)] and is_new:
            self.changed.append(suspect)

    def note_tested(self, changes: list[Change]) -> None:
        self._wear(changes)
        self.tested.update(change.key for change in changes)
        self._tested_spots.update((change.file, change.splice.start) for change in changes)

    def usable(self, rung: Candidates) -> list[Change]:
        return [
            change
            for change in sorted(rung.weights, key=lambda each: -rung.weights[each])
            if not any(self.banned & {need, need.key} for need in rung.with_needs([change]))
        ]

    def ban(self, changes: list[Change]) -> None:
        """They do not run here, in whichever release they are found."""
        self._wear(changes)
        self.banned.update(change.key for change in changes)

    def _wear(self, changes: Collection[Change]) -> None:
        self._failures.update({(each.file, each.scope) for each in changes})

    def split(self, group: Group, suspected: Collection[Change] = ()) -> None:
        """Some member spoils the group. It is probably one of the `suspected`, or what needs it."""
        rung, changes = group.rung, group.changes
        self._wear(suspected)
        near = [each for each in changes if not rung.with_needs([each]).isdisjoint(suspected)]
        near = near or changes
        blocks = list(dict.fromkeys(each.block for each in near))
        # The doubtful changes step aside, or where they are the likeliest, their lighter half does.
        first = len(blocks) // 2 if changes[0] in near else 0
        later = [each for each in near if each.block in blocks[first:]]
        if len(changes) == len(later) > 1:
            later = later[len(later) // 2 :]
        if len(near) == 1:
            self.ban(near)
        self._spoilt.update(each.key for each in changes)
        usual = 0.6 if changes[0] in near else 1
        for part, share in ([e for e in changes if e not in later], usual), (later, 0.3):
            self._parts.append(Group(rung, part, group.share * share))

    def keep(self, group: Group) -> None:
        """It took the command further, so what comes next may need it."""
        self._kept.update(change.key for change in group.changes)

    def next_groups(self, count: int) -> list[Group]:
        """Those with the most weight that no trial has tested."""
        usable = {rung: set(self.usable(rung)) for rung in self.rungs}
        parts = [
            e._replace(changes=[c for c in e.changes if c in usable[e.rung]]) for e in self._parts
        ]
        groups = parts + [Group(rung, self._worth_a_trial(rung)) for rung in self.rungs]
        chosen = sorted(groups, key=self._mass, reverse=True)[:count]
        # A second group that repeats much of the first would teach nothing.
        keys = {each.key for group in chosen[:1] for each in group.changes}
        chosen[1:] = [
            group for group in chosen[1:] if self._mass(group, keys) > self._mass(group) / 2
        ]
        chosen = [group for group in chosen if self._mass(group) > 1.5 * self.floor]
        self._parts = [part for part in parts if part.changes and part not in chosen]
        return chosen

    def _mass(self, group: Group, without: Collection[object] = ()) -> float:
        best: dict[object, float] = collections.defaultdict(float)
        for change in group.changes:
            weight = self._promise(group.rung, change) * (change.key not in without)
            best[change.file, change.scope] = max(best[change.file, change.scope], weight)
        # One likely function is worth more than many that are each unlikely.
        return math.hypot(*best.values()) * group.share * _DISTANCE ** self.rungs.index(group.rung)

    def _worth_a_trial(self, rung: Candidates) -> list[Change]:
        """Each further change may break the trial, and costs trials to shed, so light ones wait."""
        doubtful = self._spoilt - self.tested  # They wait in the parts of a split group.
        while True:
            changes = [each for each in self.usable(rung) if each.key not in doubtful]
            least = max(
                self.floor, _LIGHTER * max(map(partial(self._promise, rung), changes), default=0)
            )
            if not (heaviest := rung.heaviest_unsettled()) or heaviest < least:
                break
            rung.settle(lambda _, weight, half=heaviest / 2: weight >= half)  # type: ignore[misc]
        blocks = {
            each.block
            for each in changes
            if self._worn(rung, each) >= least or each.key in self._kept
        }
        return [each for each in changes if each.block in blocks]

    def _promise(self, rung: Candidates, change: Change) -> float:
        is_another_form = (change.file, change.splice.start) in self._tested_spots
        return (
            self._worn(rung, change)
            * (change.key not in self.tested)
            * _ANOTHER_FORM**is_another_form
        )

    def _worn(self, rung: Candidates, change: Change) -> float:
        return rung.weights[change] * _WORN ** max(self._failures[change.file, change.scope] - 1, 0)

    def diff_of(self, draft: Draft) -> Diff:
        return Diff(self.target, render(draft), self.order)
