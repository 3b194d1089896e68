"""Progress for long runs: plain lines on stderr, so that a log reads as well as a terminal."""

from __future__ import annotations

import sys
from time import monotonic

INTERVAL_SECONDS = 2.0


class Progress:
    def __init__(self) -> None:
        self._last = monotonic()

    def __call__(self, step: str, done: int, total: int) -> None:
        now = monotonic()
        if now - self._last >= INTERVAL_SECONDS and sys.stderr:
            self._last = now
            print(f"{step}: {100 * done // max(total, 1)}%", file=sys.stderr, flush=True)
