"""The user's command as a test of diffs: it fails as it is, and a fix makes it pass."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import marshal
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..._base import cache, disk
from ..._base.atomic import write_atomically
from ..._base.modules import read_source
from ..._base.report import UsageError
from ..._edit.source import UNPARSABLE
from . import progress
from .trials import Diff, Outcome, Trials

RUNS = 3  # without the patch, and again with it
_LEAST_SECONDS, _PATIENCE = 20, 6  # A trial may take this many times as long as the command did.


class Wavers(Exception):
    """The command does not always fail."""


class Oracle:
    def __init__(self, command: list[str], trials: Trials, cores: int) -> None:
        """Runs the command three times. Raises UsageError if it passes, and Wavers."""
        self.command, self.trials = command, trials
        before = _state_of_the_working_directory()
        runs = [trials.run(command, [], tracing=each) for each in ("lines", "calls", "")]
        if passes := sum(run.passed for run in runs):
            if passes == RUNS:
                raise UsageError("the command passes already, so there is nothing to fix")
            raise Wavers(f"the command wavers: it fails in {RUNS - passes} of {RUNS} runs")
        first, second, plain = runs
        assert first.trace and second.trace
        self.failure, self.trace = plain, first.trace
        self.limit = max(_LEAST_SECONDS, _PATIENCE * first.seconds)
        # Where even the plain runs differ, a different failure says nothing.
        self.is_steady = first.symptom == second.symptom
        self.may_trace = not self.is_steady or plain.symptom == second.symptom
        self.texts = {path: _text_of(path, command) for path in self.trace.user_lines}
        shared = {path for path in first.trace.writes & second.trace.writes if path != os.devnull}
        is_alone = self.trace.processes == 1 and not (shared or self.trace.binds_a_port)
        # Compiled code writes files and takes GPU memory unseen.
        is_alone &= before == _state_of_the_working_directory() and not glob.glob("/dev/nvidia0")
        self.jobs = cores if is_alone else 1
        self._outcomes: dict[Diff, Outcome] = {}
        self._passes: dict[Diff, list[Outcome]] = {}
        self._has_failed_since_a_pass = False
        self._memory = self._memory_folder()

    def _memory_folder(self) -> Path | None:
        """Failed trials are kept until the search ends, so that an interrupted one goes on."""
        packages = [
            sorted(disk.names_in(entry)) for entry in sys.path if entry.endswith("-packages")
        ]
        data = sorted(
            (path, disk.stamp(path))
            for path in self.trace.reads
            if path.startswith(os.getcwd())
            and path not in self.trace.writes
            and not path.endswith(".pyc")
        )
        facts = (
            self.command,
            os.getcwd(),
            sys.prefix,
            packages,
            self.texts,
            data,
            self.failure.symptom,
        )
        home = cache.private_folder()
        return Path(home, "fix", _digest(facts)) if home else None

    def forget(self) -> None:
        if self._memory:
            shutil.rmtree(self._memory, ignore_errors=True)

    def outcomes(self, diffs: list[Diff]) -> list[Outcome]:
        """Each has a trace, unless tracing changes how the command fails."""
        return self._side_by_side(self._outcome, diffs)

    def _side_by_side(self, run: Callable[[Any], Outcome], items: list[Any]) -> list[Outcome]:
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                return list(pool.map(run, items))
            except KeyboardInterrupt:
                self.trials.processes.stop()
                raise

    def _outcome(self, diff: Diff) -> Outcome:
        if known := self._outcomes.get(diff):
            return known
        explain = self.may_trace
        path = self._memory and self._memory / _digest((diff.target.library, diff.text, explain))
        try:
            status, output, logs = marshal.loads(path.read_bytes() if path else b"")
            outcome = Outcome(status, output, 0, self.trials.read(logs) if explain else None)
        except (OSError, EOFError, ValueError):
            outcome = self._run(diff, "calls" * explain)
            if path and not outcome.passed:
                with contextlib.suppress(OSError):  # A full disk costs only time.
                    path.parent.mkdir(parents=True, exist_ok=True)
                    logs = outcome.trace.logs if outcome.trace else []
                    write_atomically(path, marshal.dumps((outcome.status, outcome.output, logs)))
        return self._outcomes.setdefault(diff, outcome)

    def _run(self, diff: Diff, tracing: str) -> Outcome:
        outcome = self.trials.run(self.command, [diff], self.limit, tracing)
        if (
            outcome.trace
            and outcome.passed
            and (why := progress.shortcut(self.trace, outcome.trace, self.texts))
        ):
            return outcome._replace(status=-1, output=f"it exits 0, but {why}")
        if outcome.passed:
            self._passes.setdefault(diff, []).append(outcome)
        elif self._passes:
            self._has_failed_since_a_pass = True
        return outcome

    def disproof(self, diff: Diff) -> str | None:
        """Why the diff is no fix, or None once it has passed three times. Raises Wavers."""
        passes = self._passes.get(diff, [])
        wanted = ["calls"] * (not any(each.trace for each in passes))
        wanted += [""] * (RUNS - len(passes) - len(wanted))
        runs = self._side_by_side(lambda tracing: self._run(diff, tracing), wanted)
        if failed := [run for run in runs if not run.passed]:
            return f"a run with it failed: {failed[0].last_line}"
        # A command that only fails at first, as one that fills a cache does, would prove any diff.
        if (
            not self._has_failed_since_a_pass
            and self.trials.run(self.command, [], self.limit).passed
        ):
            raise Wavers("the command wavers: it now passes without any patch")
        return None


def _text_of(path: str, command: list[str]) -> str:
    if path == "<string>" and "-c" in command[:-1]:
        return command[command.index("-c") + 1]
    try:
        return read_source(path)[0]
    except (OSError, *UNPARSABLE):
        return ""


def _state_of_the_working_directory() -> object:
    names = [name for name in disk.names_in(".") if name[0] != "." and name != "__pycache__"]
    return {name: disk.stamp(name) for name in names if disk.identity(name) not in _own_output()}


def _own_output() -> list[object]:
    return [disk.identity(f"/dev/fd/{number}") for number in (1, 2)]


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
