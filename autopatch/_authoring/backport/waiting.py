"""The commits that wait for a verdict, in an order that improves as the run goes on."""

from __future__ import annotations

import collections
import heapq
import threading
from collections.abc import Callable

from .clone import Commit

_CHANCE_OF_A_CONFLICT = 0.15  # Few can be adapted.
_CHANCE_OF_A_SEARCH = 0.03  # Fewer still need a search that succeeds, and it takes many runs.


class Waiting:
    """A commit moves back if it conflicts, or if its test files have had no test that can run.

    `files` has each commit's test files. `conflicts` is asked only when a commit's turn comes.
    """

    def __init__(
        self,
        chances: dict[Commit, float],
        files: dict[Commit, list[str]],
        conflicts: Callable[[Commit], bool],
    ) -> None:
        self._chances, self._files, self._conflicts = chances, files, conflicts
        self._heap = sorted((-chances[each], turn, each) for turn, each in enumerate(chances))
        self._factors: dict[Commit, float] = {}
        self._tried: collections.Counter[str] = collections.Counter()
        self._ran: collections.Counter[str] = collections.Counter()
        self.searchable: set[Commit] = set()
        self._lock = threading.Lock()

    def take(self) -> Commit:
        with self._lock:
            while True:
                expected, turn, commit = heapq.heappop(self._heap)
                chance = self._chance(commit)
                if chance >= -expected and commit not in self._factors:
                    self._factors[commit] = _CHANCE_OF_A_CONFLICT if self._conflicts(commit) else 1
                    chance = self._chance(commit)
                if chance >= -expected:
                    return commit
                heapq.heappush(self._heap, (-chance, turn, commit))

    def put_back(self, commit: Commit) -> None:
        """It needs a search, which it gets when its turn comes again."""
        with self._lock:
            self._factors[commit] = _CHANCE_OF_A_SEARCH
            self.searchable.add(commit)
            heapq.heappush(self._heap, (-self._chance(commit), -len(self.searchable), commit))

    def note(self, commit: Commit, could_run: bool) -> None:
        with self._lock:
            self._tried.update(self._files[commit])
            self._ran.update(self._files[commit] * could_run)

    def _chance(self, commit: Commit) -> float:
        shares = [(self._ran[path] + 1) / (self._tried[path] + 1) for path in self._files[commit]]
        return self._chances[commit] * self._factors.get(commit, 1) * max(shares, default=1) ** 2
