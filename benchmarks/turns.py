"""Timing a script's cases in a patched and an unpatched process that take turns."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable

PAIRS = 31


def serve(time_a_batch: Callable[[str], float]) -> None:
    """Answer each case's name on stdin with the seconds that one batch of it takes."""
    for line in sys.stdin:
        print(time_a_batch(line.strip()), flush=True)


def _ask(process: subprocess.Popen[str], case: str) -> float:
    assert process.stdin and process.stdout
    print(case, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def compare(script: str, cases: Iterable[str]) -> None:
    """Print each case's median ratio of patched to unpatched time. `script --serve` times them."""

    def start(**variables: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [sys.executable, script, "--serve"],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    with start(AUTOPATCH_DISABLE="1") as off, start(AUTOPATCH_STRICT="1") as on:
        for case in cases:
            # The first pair compiles.
            _, *pairs = [(_ask(off, case), _ask(on, case)) for _ in range(PAIRS + 1)]
            low, median, high = statistics.quantiles(after / before for before, after in pairs)
            print(f"{case}: {median:.2f} (quartiles {low:.2f}, {high:.2f})", flush=True)
