"""The search: which changes to try next, and what a failed trial teaches."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from ..._base.report import first_few
from ..._edit.source import Draft
from ..names import Library
from . import ranking
from .changes import Change
from .diagnosis import MISFIT, blamed, gist, has_crashed, has_got_further, users_of_the_missing
from .front import Front, Group
from .narrowing import narrowed
from .nearest import nearest
from .trace import Function, Trace
from .trials import Diff, Outcome, Trials
from .variables import called_in


class Round(NamedTuple):
    functions: int  # with changes, that are under suspicion
    priority: float  # beside the rounds of other libraries, and of earlier releases
    trials: int


ROUNDS = (Round(8, 1, 4), Round(30, 0.4, 6), Round(100, 0.15, 8), Round(400, 0.04, 12))
_MOST_FOLLOWED = 12  # functions that come under suspicion when a trial gets further


class Tester(Protocol):
    """Something that fails, as `failure` and `trace` show, and that a fix makes pass."""

    trials: Trials
    failure: Outcome
    trace: Trace
    is_steady: bool  # It fails in the same words each time.
    jobs: int

    def outcomes(self, diffs: list[Diff]) -> list[Outcome]: ...


class Finder:
    def __init__(self, tester: Tester, say: Callable[[str], None]) -> None:
        self.tester, self.say = tester, say
        self.tried: list[tuple[Front, Group]] = []

    def fixes(
        self, fronts: dict[Front, float], rounds: tuple[Round, ...] = ROUNDS
    ) -> Iterator[tuple[Front, Group]]:
        """Each passes. The caller takes the next if it refuses one. Each front has a priority."""
        stages = itertools.product(fronts, rounds)
        for front, each in sorted(stages, key=lambda pair: -fronts[pair[0]] * pair[1].priority):
            front.widen(each.functions, self.tester.trials.seconds_left)
            # Most fixes are found by the first trials, and a second one at once would be wasted.
            jobs, spent = 1 if each is rounds[0] else self.tester.jobs, 0.0
            while spent < each.trials and (groups := front.next_groups(jobs)):
                for group, draft, outcome in self._try(front, groups):
                    if not outcome.passed:
                        spent += self._learn(front, group, draft, outcome)
                        continue
                    yield front, (fix := self._cut_down(front, group))
                    front.ban(fix.changes)
                    break

    def _try(self, front: Front, groups: list[Group]) -> Iterator[tuple[Group, Draft, Outcome]]:
        ready, drafts = [], []
        for group in groups:
            if draft := group.draft():
                ready.append(group)
                drafts.append(draft)
                self.tried.append((front, group))
                release = f"{front.target.library} {group.rung.release.label}"
                self.say(f"Trying {release}: {first_few(group.scopes)}")
            else:
                front.split(group)
        return zip(ready, drafts, self.tester.outcomes([*map(front.diff_of, drafts)]), strict=True)

    def _learn(self, front: Front, group: Group, draft: Draft, outcome: Outcome) -> float:
        """From a trial that failed. The result is how much of a trial it counts as."""
        failure = self.tester.failure
        usual = {(each.kind, gist(each)) for each in self.tester.trace.errors}
        faults = outcome.trace.faults if outcome.trace else []
        new = [each for each in faults if (each.kind, gist(each)) not in usual]
        is_different = self.tester.is_steady and outcome.symptom != failure.symptom
        if is_different:
            self.say(f"  It fails otherwise: {outcome.last_line[:200]}")
        has_died = outcome.status != failure.status and (outcome.status or -1) < 0
        if not (has_died or (new and (is_different or MISFIT.match(new[-1].kind)))):
            front.note_tested(group.changes)
            if is_different and self.follow(front, draft, outcome.trace):
                front.keep(group)
                return 0.5
            return 0.5 if self._follow_new_calls(front, group, draft, outcome.trace) else 1
        exact, near = blamed(new[-1], draft) if new else ([], [])
        users = users_of_the_missing(new[-1], draft) if new else []
        # What one object lacks, another may have. What a module lacks, all its users miss.
        is_of_an_object = bool(new) and "object has no" in new[-1].message
        exact = [each for each in exact if each in users and is_of_an_object] or users or exact
        is_further = bool(outcome.trace and has_got_further(self.tester.trace, outcome.trace))
        if not users and self._follow_new_calls(
            front, group._replace(changes=exact), draft, outcome.trace
        ):
            return 0.5
        if exact and (users or MISFIT.match(new[-1].kind) or not is_further):
            front.ban(exact)
            self.say(f"  Left out for {new[-1].kind}: {exact[0].scope or exact[0].file}")
            return 0.4
        # Where the command crashed before too, the new error may be the next fault on its way.
        may_be_further = is_further or (
            has_crashed(self.tester.trace, failure.status) and not has_died
        )
        if (may_be_further and self.follow(front, draft, outcome.trace)) or is_further:
            front.keep(group)
        if is_further:
            front.note_tested(group.changes)
            return 0.5
        front.split(group, near)
        return 0.6

    def follow(self, front: Front, draft: Draft, trace: Trace | None) -> bool:
        """Suspect what the command has run now, and had not run before."""
        if not trace:
            return False
        raising = {path for error in trace.errors[-2:] for path, _ in error.lines[:3]}
        weights = {
            function: weight
            for function, weight in ranking.function_weights(trace, front.words).items()
            if self._is_new(function) or function.path in raising
        }
        return self._suspect(front, draft, trace, weights)

    def _follow_new_calls(
        self, front: Front, group: Group, draft: Draft, trace: Trace | None
    ) -> bool:
        """A change may hand its work to an installed function that needs a change of its own."""
        if not trace:
            return False
        new = [each for each in trace.functions.values() if each.calls and self._is_new(each)]
        leads = []
        for change in group.changes:
            names = called_in(change.new) - called_in(change.old)
            weights = {
                each: group.rung.weights[change]
                for each in new
                if each.name.rpartition(".")[2] in names and each.path in trace.files
            }
            if weights and self._suspect(front, draft, trace, weights):
                leads.append(change)
        front.keep(group._replace(changes=leads))
        return bool(leads)

    def _is_new(self, function: Function) -> bool:
        return (function.path, function.name) not in self._called_before

    @functools.cached_property
    def _called_before(self) -> set[tuple[str, str]]:
        return {(e.path, e.name) for e in self.tester.trace.functions.values() if e.calls}

    def _suspect(
        self, front: Front, draft: Draft, trace: Trace, weights: dict[Function, float]
    ) -> bool:
        """Whether some release changes one of these functions, which no trial has taken yet."""
        count = len(front.changed)
        suspects = ranking.suspects_in(
            front.target.library, trace, weights, front.words, Library(draft).text
        )
        for suspect in itertools.islice(suspects, _MOST_FOLLOWED):
            front.open(suspect)
        return len(front.changed) > count

    def passes(self, front: Front, group: Group) -> bool:
        draft = group.draft()
        return bool(draft and self.tester.outcomes([front.diff_of(draft)])[0].passed)

    def _cut_down(self, front: Front, group: Group) -> Group:
        self.say("  It passes. Cutting it down")
        far = self._narrowed(front, group)
        near = nearest(front, far, functools.partial(self.passes, front))
        # The nearer release may word the fix in other statements, beside some that it doesn't need.
        is_the_same = {each.key for each in near.changes} <= {each.key for each in far.changes}
        return near if is_the_same else self._narrowed(front, near)

    def _narrowed(self, front: Front, group: Group) -> Group:
        def passes(changes: list[Change]) -> bool:
            return self.passes(front, Group(group.rung, changes))

        return Group(group.rung, narrowed(group.changes, group.rung, passes))
