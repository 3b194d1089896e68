"""Running suites against the installed library in fresh processes, with chosen patches on."""

from __future__ import annotations

import json
import sys
import tempfile
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from ..._catalogue import entries
from ..search.trials import Diff, Outcome, Trials, users_choice
from ..target import Target
from .suites import Suite

_MAIN = "import sys; from autopatch._base.pytest_run import main; main(sys.argv[1])"
FAILS = ("failed", "crashed")
_AFTER_THE_TEAMS = 1_000_000  # the order of a diff on trial


class Run(NamedTuple):
    """`problem` says why the run is incomplete."""

    ends: dict[str, dict[str, Any]]
    problem: str
    process: Outcome

    def outcome(self, test: str) -> str:
        return str(self.ends.get(test, {}).get("outcome", "missing"))

    def having(self, *outcomes: str) -> list[str]:
        return [test for test in self.ends if self.outcome(test) in outcomes]

    def passes(self, tests: Collection[str]) -> bool:
        return all(self.outcome(test) == "passed" for test in tests)

    def describe(self, test: str) -> str:
        message = self.ends.get(test, {}).get("message", "it did not run")
        return f"{test.partition('::')[2] or test}: {message}"


class Bench:
    """One for each commit. It notes which other packages its runs depended on."""

    def __init__(self, target: Target, trials: Trials, time_limit: float) -> None:
        self.target, self.trials, self.time_limit = target, trials, time_limit
        self.installed = [entry.id for entry in entries.entries(target.library)]
        self.imported: set[str] = set()
        self.missed: set[str] = set()  # not installed, in a run in which some test could not run
        self.seconds_per_run = 0.0
        self.has_run_a_test = False

    def run(
        self,
        suite: Suite,
        diffs: list[str],
        only: Collection[str] = (),
        *,
        beside: Collection[str] = (),
        seconds: float = 0,
        tracing: str = "",
    ) -> Run:
        """With these diffs, and of the library's installed patches just those `beside`."""
        started = time.monotonic()
        with tempfile.TemporaryDirectory(
            dir=self.trials.scratch, ignore_cleanup_errors=True
        ) as name:
            scratch = Path(name)
            suite.write(scratch / "suite")
            request = {
                "folder": str(scratch / "suite"),
                "files": sorted({test.partition("::")[0] for test in only}) or suite.tests,
                "only": list(only),
                "forbidden": suite.warnings,
                "seconds": seconds,
                "output": str(scratch / "events"),
            }
            (scratch / "request").write_text(json.dumps(request), encoding="utf-8")
            (scratch / "events").touch()
            # A script and not -c, which would put the working directory, perhaps the clone, first.
            (scratch / "main.py").write_text(_MAIN, encoding="utf-8")
            process = self._start(scratch, diffs, beside, tracing)
            *lines, _ = (scratch / "events").read_text(encoding="utf-8").split("\n")
        self.seconds_per_run = time.monotonic() - started
        events = [json.loads(line) for line in lines]
        ends = {event["id"]: event for event in events if "id" in event}
        summary = events[-1] if events and "imported" in events[-1] else None
        if process.status is None:
            ends = {test: end for test, end in ends.items() if end["outcome"] != "crashed"}
        last_line = (
            process.last_line
            if process.status is not None
            else f"timed out after {self.time_limit:g} s"
        )
        run = Run(ends, "" if summary and ends else last_line, process)
        self.has_run_a_test |= bool(run.having("passed", *FAILS))
        if summary:
            self.imported.update(summary["imported"])
            if run.problem or any(map(_could_not_run, ends.values())):
                self.missed.update(summary["missed"])
        return run

    def _start(
        self, scratch: Path, diffs: list[str], beside: Collection[str], tracing: str
    ) -> Outcome:
        disabled, enabled = users_choice()
        disabled += [each for each in self.installed if each not in beside]
        return self.trials.run(
            [sys.executable, str(scratch / "main.py"), str(scratch / "request")],
            [Diff(self.target, text, _AFTER_THE_TEAMS + index) for index, text in enumerate(diffs)],
            self.time_limit,
            tracing,
            (" ".join(disabled), " ".join(enabled)),
            PYTHONHASHSEED="0",  # The ids of generated tests may follow the order of a set.
            # Site-packages stays as it is, and yet no module is compiled twice.
            PYTHONPYCACHEPREFIX=str(self.trials.scratch / "bytecode"),
            PYTHONDONTWRITEBYTECODE="",
            TMPDIR=str(scratch),  # What a test leaves goes with the run.
        )


def _could_not_run(end: dict[str, Any]) -> bool:
    is_for_an_import = str(end.get("message")).startswith(("ImportError", "ModuleNotFoundError"))
    return end["outcome"] in ("skipped", "error") or is_for_an_import
