"""One run over many commits: the likeliest first, until they are judged or it is stopped."""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import NamedTuple

from ..search.trials import OutOfTime, Trials
from .bench import Bench
from .clone import Commit, GitError
from .judging import REVERTED, Judge, Judgement
from .memory import Memory
from .proof import PROVED, UNPROVED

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

    def results(self, commits: list[Commit], jobs: int) -> Iterator[tuple[Commit, Judged]]:
        """As they come. Those for which the time runs out are left out."""
        pool = ThreadPoolExecutor(jobs)
        try:
            futures = {pool.submit(self._judged, commit, jobs): commit for commit in commits}
            for future in as_completed(futures):
                if judged := future.result():
                    yield futures[future], judged
        finally:
            self.trials.processes.stop()
            pool.shutdown(cancel_futures=True)

    def _judged(self, commit: Commit, jobs: int) -> Judged | None:
        lineage = self.judge.lineage
        if revert := lineage.declared_revert(commit):
            return Judged(reverted_by(revert))
        try:
            judged = self._recalled_or_new(commit, jobs)
            if judged.judgement.verdict != PROVED:
                return judged
            # What came later is never kept, since each fetch may bring more.
            revert, menders = lineage.afterwards(commit)
        except OutOfTime:
            return None
        except GitError as error:
            return Judged(Judgement(UNPROVED, str(error)))
        if revert:
            return judged._replace(judgement=reverted_by(revert))
        return judged._replace(mended_by=tuple(each.hash for each in menders))

    def _recalled_or_new(self, commit: Commit, jobs: int) -> Judged:
        if not self.is_fresh and (earlier := self.memory.recall(commit.hash)):
            return Judged(earlier)
        self.trials.seconds_left()
        start = time.monotonic()
        bench = Bench(self.judge.history.target, self.trials, self.time_limit)
        judgement = self.judge.judge(commit, bench)
        self.memory.keep(commit.hash, judgement, bench)
        if self.reserves_time and judgement.verdict == PROVED:
            self.trials.deadline -= _RUNS_TO_WRITE * bench.seconds_per_run / jobs
        return Judged(judgement, round(time.monotonic() - start, 1))


def reverted_by(revert: Commit) -> Judgement:
    return Judgement(REVERTED, f"upstream took it back in {revert.hash[:10]}")
