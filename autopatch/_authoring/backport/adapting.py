"""A commit that does not apply as it is, by the search of `fix` with its tests as the command."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..._edit.source import Draft, span_of
from ..search import ranking
from ..search.candidates import Candidates
from ..search.changes import FUNCTIONS, Change
from ..search.comparison import scopes_of, side_of
from ..search.finder import Finder, Round
from ..search.front import Front, Group
from ..search.ladder import Ladder
from ..search.trials import Diff, Outcome
from .bench import Bench
from .footprint import Footprint
from .history import History
from .suites import Suite
from .tree import Tree

_MORE_FUNCTIONS, _TRIALS = 6, 3
_MOST_FOREIGN_LINES = 80  # of earlier commits; more than that is no longer this commit


class Adapted(NamedTuple):
    """`foreign` are the lines that other commits wrote, by their file in the repository."""

    draft: Draft
    foreign: dict[str, list[str]]


class NeedsASearch(Exception):
    """The commit's own lines are not enough. Looking for more is slow, and can wait."""


class Adapter:
    def __init__(
        self, history: History, commit: str, footprint: Footprint, may_search: bool
    ) -> None:
        self.may_search = may_search
        self.target, self.tree = history.target, Tree(history, commit)
        self.installed, self.homes = footprint.installed, footprint.homes
        self.added, self.removed = footprint.added, footprint.removed

    def _suspects(self) -> list[ranking.Suspect]:
        return [ranking.Suspect(file, scope, 4, None) for file, scope in self.homes]

    def _is_own(self, change: Change) -> bool:
        """Whether it holds a line that the commit adds, or drops one that the commit drops."""
        lines = {n for node in change.new if hasattr(node, "lineno") for n in span_of(node)}
        if change.kind == "signature":
            theirs = side_of(self.tree.text(change.home)).lines
            added = {theirs[n - 1].strip() for n in self.added[change.home]}
            return any(line.strip() in added - {""} for line in change.splice.new)
        old = side_of(self.installed.text(change.file)).lines[
            change.splice.start : change.splice.end
        ]
        dropped = {line.strip() for line in old} - {line.strip() for line in change.splice.new}
        return bool(lines & self.added[change.home] or dropped & self.removed - {""})

    def _own(self, rung: Candidates) -> list[Change]:
        found = [each for scope in self.homes for each in rung.comparison.changes(*scope)]
        found += [
            each
            for file, owner in {(file, scope) for file, scope in self.homes}
            for each in rung.needs.additions(file, owner)
            if not isinstance(scopes_of(self.installed.text(file))[owner][0], FUNCTIONS)
        ]
        return [
            each for each in dict.fromkeys(found) if self._is_own(each) and rung.needs.closure(each)
        ]

    def is_hopeless(self) -> bool:
        return not self._own(Candidates(self.installed, self.tree))

    def adapt(self, bench: Bench, suite: Suite, tests: list[str]) -> Adapted | None:
        """`tests` fail on the release. The result has lines of the commit, and makes them pass."""
        rung = Candidates(self.installed, self.tree)
        own = Group(rung, self._own(rung))
        tester = _Tests(bench, suite, tests)
        words = ranking.Vocabulary(tester.trace, {}, "")
        front = Front(self.target, self.target.draft(), 0, Ladder(self.tree), iter(()), words)
        finder = Finder(tester, lambda text: None)
        if finder.passes(front, own):
            return self._adapted(own)
        if not self.may_search:
            raise NeedsASearch
        tester.observe()
        front.words = words = ranking.Vocabulary(
            tester.trace, tester.texts(), tester.failure.output
        )
        front.unopened = itertools.chain(self._suspects(), self._traced(tester, words))
        count = len(self.homes)
        front.widen(count, bench.trials.seconds_left)
        # The commit's own lines may call code that the failing tests never reach.
        if draft := own.draft():
            finder.follow(front, draft, tester.outcomes([front.diff_of(draft)])[0].trace)
        rounds = (Round(count, 1, _TRIALS), Round(count + _MORE_FUNCTIONS, 0.5, _TRIALS))
        for _, fix in itertools.islice(finder.fixes({front: 1}, rounds), 1):
            if any(map(self._is_own, fix.rung.with_needs(fix.changes))):
                # The tests may reach only some of the places that the commit mends.
                whole = Group(fix.rung, [*dict.fromkeys(fix.changes + self._own(fix.rung))])
                return self._adapted(whole if finder.passes(front, whole) else fix)
        return None

    def _traced(self, tester: _Tests, words: ranking.Vocabulary) -> Iterator[ranking.Suspect]:
        weights = ranking.function_weights(tester.trace, words)
        return ranking.suspects_in(
            self.target.library, tester.trace, weights, words, self.installed.text
        )

    def _adapted(self, group: Group) -> Adapted | None:
        foreign: dict[str, list[str]] = collections.defaultdict(list)
        for change in group.rung.with_needs(group.changes):
            theirs = side_of(self.tree.text(change.home)).lines
            known = {theirs[n - 1].strip() for n in self.added[change.home]} | {""}
            old = side_of(self.installed.text(change.file)).lines
            known |= {line.strip() for line in old[change.splice.start : change.splice.end]}
            lines = [line for line in change.splice.new if line.strip() not in known]
            foreign[self.tree.paths_of(change.home)[0]] += lines
        draft = group.draft()
        is_small = sum(map(len, foreign.values())) <= _MOST_FOREIGN_LINES
        return Adapted(draft, foreign) if draft and is_small else None


class _Tests:
    """Some tests, as the search wants a command. Tracing is slow, so it starts with `observe`."""

    is_steady, jobs = True, 1

    def __init__(self, bench: Bench, suite: Suite, tests: list[str]) -> None:
        self.bench, self.suite, self.tests, self.trials = bench, suite, tests, bench.trials
        self.failure, self.trace = Outcome(1, "", 0), bench.trials.read([])
        self._tracing = ""
        self._outcomes: dict[str, Outcome] = {}

    def observe(self) -> None:
        self._tracing = "calls"
        self.failure = self._run([], "lines")
        self.trace = self.failure.trace or self.trace
        self._outcomes.clear()

    def texts(self) -> dict[str, str]:
        return {
            path: self.suite.files.get(path.partition("/suite/")[2], "")
            for path in self.trace.user_lines
        }

    def outcomes(self, diffs: list[Diff]) -> list[Outcome]:
        for diff in diffs:
            if diff.text not in self._outcomes:
                self._outcomes[diff.text] = self._run([diff.text], self._tracing)
        return [self._outcomes[diff.text] for diff in diffs]

    def _run(self, diffs: list[str], tracing: str) -> Outcome:
        run = self.bench.run(self.suite, diffs, self.tests, tracing=tracing)
        failing = [test for test in self.tests if run.outcome(test) != "passed"]
        output = run.describe(failing[0]) if failing else ""
        return run.process._replace(status=int(bool(failing)), output=output)
