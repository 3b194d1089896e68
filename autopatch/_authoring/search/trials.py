"""Running a command in a fresh process, with a diff in force or without."""

from __future__ import annotations

import contextlib
import marshal
import math
import os
import re
import shutil
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._base.processes import Processes
from ..._base.report import UsageError
from ..._select.settings import Settings, is_on
from .. import folders
from ..target import Target
from .trace import Trace

# Addresses, temporary names and times differ from run to run.
_NOISE = re.compile(
    r"0x[0-9a-f]+|\S*[/\\]\S*|\d+(\.\d+)?\s?m?s\b|\d\d:\d\d\S*|\b(pid|line)\W*\d+", re.I
)
_ERROR = re.compile(r"[\w.]*(Error|Exception)(:|$)")
_MOST_LINES = 8


class OutOfTime(Exception):
    pass


class Diff(NamedTuple):
    target: Target
    text: str
    order: int


class Outcome(NamedTuple):
    """`status` is None for a run that hung. `trace` is None unless it was asked for."""

    status: int | None
    output: str
    seconds: float
    trace: Trace | None = None

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def complaint(self) -> list[str]:
        """The lines of the last error, or else the last line."""
        lines = [line for line in self.output.splitlines() if line.strip()]
        from_pytest = [line[1:].strip() for line in lines if line.startswith("E  ")]
        starts = [index for index, line in enumerate(lines) if _ERROR.match(line)]
        found = from_pytest or lines[starts[-1] if starts else -1 :]
        return [line.strip() for line in found] or [f"exit status {self.status}"]

    @property
    def last_line(self) -> str:
        first, *rest = self.complaint
        return " ".join([first, *rest[: first.endswith(":")]])

    @property
    def symptom(self) -> tuple[int | None, str]:
        """Equal for two runs that fail alike."""
        return self.status, _NOISE.sub("", " ".join(self.complaint[:_MOST_LINES]))


def users_choice() -> tuple[list[str], list[str]]:
    """What the user's settings disable and enable. A trial's `choice` adds to these."""
    settings = Settings()
    disabled, enabled = (
        [word for names in each for word in names.words]
        for each in (settings.disable, settings.enable)
    )
    return disabled, enabled


class Trials:
    """It counts the runs, and ends each with its children. `close` removes what they left."""

    def __init__(self, minutes: float) -> None:
        self.deadline = time.monotonic() + 60 * minutes
        self.count = 0
        self.named: list[Target] = []  # libraries that may lie outside site-packages
        self.processes = Processes(60 * minutes)
        self.scratch = Path(tempfile.mkdtemp(prefix="autopatch-")).resolve()

    def close(self) -> None:
        self.processes.stop()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left

    @contextlib.contextmanager
    def staged(
        self, diffs: list[Diff], tracing: str = "", choice: tuple[str, str] | None = None
    ) -> Iterator[tuple[Path, dict[str, str]]]:
        """The folder of one trial, and its variables.

        `tracing` is "calls" or "lines". `choice` replaces what is disabled and what is enabled.
        """
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            for index, (target, text, order) in enumerate(diffs):
                files = folders.diff_patch(target, text, "On trial.", "crash", None, order)
                folders.create(folder / "patches" / target.library / f"on_trial_{index}", files)
            (folder / "request").write_bytes(marshal.dumps({"tracing": tracing, "choice": choice}))
            variables = {
                name: value for name, value in os.environ.items() if name != "AUTOPATCH_LOG"
            }
            if is_on("AUTOPATCH_DISABLE"):
                variables["AUTOPATCH_DISABLE"] = "*"  # The hook must start, to apply the diff.
            # The environment need not be activated for `python` to be its interpreter.
            paths = [sysconfig.get_path("scripts"), variables.get("PATH", os.defpath)]
            yield (
                folder,
                variables
                | {
                    "AUTOPATCH_TRIAL": str(folder),
                    "AUTOPATCH_CACHE_DIR": str(self.scratch / "cache"),
                    "PATH": os.pathsep.join(paths),
                },
            )

    def run(
        self,
        command: list[str],
        diffs: list[Diff],
        limit: float | None = None,
        tracing: str = "",
        choice: tuple[str, str] | None = None,
        **more: str,
    ) -> Outcome:
        limit, started = min(limit or math.inf, self.seconds_left()), time.monotonic()
        self.count += 1
        with self.staged(diffs, tracing, choice) as (folder, variables):
            try:
                status, output = self.processes.execute(command, variables | more, limit)
            except OSError as error:
                raise UsageError(f"cannot run {command[0]}: {error.strerror}") from None
            if self.processes.is_stopped:
                raise KeyboardInterrupt
            if status is None:
                self.seconds_left()
            paths = sorted(folder.glob("*.trace"), key=lambda path: path.stat().st_mtime)
            logs = [path.read_bytes() for path in paths]
            seconds = time.monotonic() - started
            return Outcome(status, output, seconds, self.read(logs) if tracing else None)

    def read(self, logs: list[bytes]) -> Trace:
        return Trace(logs, self.named)
