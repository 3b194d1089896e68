"""Fresh Python processes with a time limit. None outlives the command, nor do its children."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from typing import NamedTuple

_TAIL_BYTES = 4096


class Ended(NamedTuple):
    """`status` is None if the time limit or `stop` ended it."""

    status: int | None
    last_line: str


class Processes:
    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self.is_stopped = False
        self._running: set[subprocess.Popen[bytes]] = set()

    def python(self, arguments: list[str], environment: dict[str, str]) -> Ended:
        if self.is_stopped:
            return Ended(None, "interrupted")
        # A file and not a pipe, which the process's own children could hold open.
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                [sys.executable, *(["-E"] if sys.flags.ignore_environment else []), *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            self._running.add(process)
            try:
                status = process.wait(0 if self.is_stopped else self.time_limit)
            except subprocess.TimeoutExpired:
                return Ended(None, f"timed out after {self.time_limit:g} s")
            finally:
                _kill(process)
                self._running.discard(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = output.read().decode(errors="replace").strip().splitlines()
        if self.is_stopped:
            return Ended(None, "interrupted")
        if status < 0:
            return Ended(status, f"died by signal {-status}")
        return Ended(status, lines[-1].strip() if lines else f"exit status {status}")

    def stop(self) -> None:
        self.is_stopped = True
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    try:
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    except (ProcessLookupError, PermissionError):
        pass  # It ended and left no child.
    process.wait()
