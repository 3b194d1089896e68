"""One run over many commits: the likeliest first, until they are judged or it is stopped."""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import NamedTuple

from ..search.trials import OutOfTime, Trials
from .adapting import NeedsASearch
from .bench import Bench
from .clone import Commit, GitError
from .judging import CONFLICT, REVERTED, Judge, Judgement
from .memory import Memory
from .proof import PROVED, UNPROVED
from .suites import is_test_file
from .waiting import Waiting

_RUNS_TO_WRITE = 2  # for each proved commit, when the set is checked together


class Judged(NamedTuple):
    """`seconds` is None for a verdict that was kept. `mended_by` are later fixes of its lines."""

    judgement: Judgement
    seconds: float | None = None
    mended_by: tuple[str, ...] = ()


class Course:
    """With `reserves_time`, judging ends early enough to write the proved commits in time."""

    def __init__(self, judge: Judge, memory: Memory, trials: Trials, time_limit: float) -> None:
        self.judge, self.memory, self.trials, self.time_limit = judge, memory, trials, time_limit
        self.is_fresh = self.reserves_time = False

    def results(self, chances: dict[Commit, float], jobs: int) -> Iterator[tuple[Commit, Judged]]:
        """As they come. Those for which the time runs out are left out."""
        known = {commit: self._known(commit) for commit in chances}
        new = {commit: chance for commit, chance in chances.items() if not known[commit]}
        paths = self.judge.history.clone.paths(commit.hash for commit in new)
        files = {commit: [*filter(is_test_file, paths.get(commit.hash, ()))] for commit in new}
        waiting, pool = Waiting(new, files, self._conflicts), ThreadPoolExecutor(jobs)
        try:
            yield from ((each, self._in_the_end(each, old)) for each, old in known.items() if old)
            futures = [pool.submit(self._next, waiting, jobs) for _ in new]
            yield from filter(None, (future.result() for future in as_completed(futures)))
        finally:
            self.trials.processes.stop()
            pool.shutdown(cancel_futures=True)

    def _known(self, commit: Commit) -> Judged | None:
        if revert := self.judge.lineage.declared_revert(commit):
            return Judged(reverted_by(revert))
        earlier = None if self.is_fresh else self.memory.recall(commit.hash)
        return earlier and Judged(earlier)

    def _conflicts(self, commit: Commit) -> bool:
        try:
            return self.judge.place(commit).judgement.verdict == CONFLICT
        except GitError:
            return False  # Its verdict will say why.

    def _next(self, waiting: Waiting, jobs: int) -> tuple[Commit, Judged] | None:
        while True:
            bench = Bench(self.judge.history.target, self.trials, self.time_limit)
            try:
                self.trials.seconds_left()
                commit, start = waiting.take(), time.monotonic()
                judgement = self.judge.judge(commit, bench, commit in waiting.searchable)
                break
            except NeedsASearch:
                waiting.put_back(commit)
            except OutOfTime:
                return None
            except GitError as error:
                return commit, Judged(Judgement(UNPROVED, str(error)))
        self.memory.keep(commit.hash, judgement, bench)
        if bench.seconds_per_run:
            waiting.note(commit, bench.has_run_a_test)
        if self.reserves_time and judgement.verdict == PROVED:
            self.trials.deadline -= _RUNS_TO_WRITE * bench.seconds_per_run / jobs
        judged = Judged(judgement, round(time.monotonic() - start, 1))
        return commit, self._in_the_end(commit, judged)

    def _in_the_end(self, commit: Commit, judged: Judged) -> Judged:
        """What came after a commit is never kept, since each fetch may bring more."""
        if judged.judgement.verdict != PROVED:
            return judged
        try:
            revert, menders = self.judge.lineage.afterwards(commit)
        except GitError as error:
            return Judged(Judgement(UNPROVED, str(error)))
        if revert:
            return judged._replace(judgement=reverted_by(revert))
        return judged._replace(mended_by=tuple(each.hash for each in menders))


def reverted_by(revert: Commit) -> Judgement:
    return Judgement(REVERTED, f"upstream took it back in {revert.hash[:10]}")
