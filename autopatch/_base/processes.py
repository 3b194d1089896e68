"""Fresh processes with a time limit. None outlives the command, nor do its children."""

from __future__ import annotations

import contextlib
import glob
import os
import signal
import subprocess
import sys
import tempfile
from typing import NamedTuple

_TAIL_BYTES = 1 << 15


class Ended(NamedTuple):
    """`status` is None if the time limit or `stop` ended it."""

    status: int | None
    last_line: str


class Processes:
    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self.is_stopped = False
        self._running: set[subprocess.Popen[bytes]] = set()

    def execute(
        self, command: list[str], environment: dict[str, str], limit: float
    ) -> tuple[int | None, str]:
        """The exit status, or None if it was ended, and the end of its output."""
        if self.is_stopped:
            return None, ""
        # The output goes to a file, since the process's own children could hold a pipe open.
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            self._running.add(process)
            try:
                status = process.wait(0 if self.is_stopped else limit)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                _kill(process)
                self._running.discard(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return None if self.is_stopped else status, output.read().decode(errors="replace")

    def python(self, arguments: list[str], environment: dict[str, str]) -> Ended:
        command = [sys.executable, *(["-E"] if sys.flags.ignore_environment else []), *arguments]
        status, output = self.execute(command, environment, self.time_limit)
        if status is None:
            return Ended(
                None, "interrupted" if self.is_stopped else f"timed out after {self.time_limit:g} s"
            )
        if status < 0:
            return Ended(status, f"died by signal {-status}")
        lines = output.strip().splitlines()
        return Ended(status, lines[-1].strip() if lines else f"exit status {status}")

    def stop(self) -> None:
        self.is_stopped = True
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """A launcher such as torchrun starts its workers in sessions of their own."""
    groups = {process.pid, *(_descendants(process.pid) if process.poll() is None else ())}
    for group in groups:
        with contextlib.suppress(
            ProcessLookupError, PermissionError
        ):  # It has ended, or leads none.
            os.killpg(group, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
    process.wait()


def _descendants(pid: int) -> list[int]:
    """Where /proc tells."""
    found = [pid]
    for each in found:
        for path in glob.glob(f"/proc/{each}/task/*/children"):
            with contextlib.suppress(OSError), open(path, "rb") as file:
                found += map(int, file.read().split())
    return found
