"""Running a patch's reproducers in fresh processes, off and on, and judging the outcomes."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace

from .. import _anchor
from .._select.record import Record
from .._select.settings import Settings
from . import survey

SHOWS, CLEAN, CANNOT_TELL = "shows", "clean", "cannot-tell"
# A patch with several reproducers gets the first of these that any of them earned.
VERDICTS = ("broken", "unpatched", "fixed", "cannot-tell", "not-affected")
_TAIL_BYTES = 4096
_STATE = """
import autopatch, contextlib, os, sys
with contextlib.suppress(autopatch.AutopatchError):
    autopatch.require(sys.argv[1])
row = next(row for row in autopatch.status() if row["id"] == sys.argv[1])
print("\\n" + row["state"], row["reason"], flush=True)
os._exit(0)
"""


@dataclass(frozen=True)
class Outcome:
    result: str
    last_line: str
    was_stopped: bool = False  # by the time limit or by Ctrl-C, so it says nothing of the patch
    # Why the patch stood down, in a run that had it on.
    abstention: str = ""


@dataclass(frozen=True)
class Trial:
    """One reproducer's runs. `on` is None where the patch would not be applied."""

    reproducer: str
    off: Outcome
    on: Outcome | None


class Runner:
    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, record: Record, reproducer: str, patched: bool) -> Outcome:
        environment = _environment(record, patched)
        outcome = self._run([reproducer], environment)
        if patched and record.probing and outcome.result == SHOWS:
            state, _, why = self._run(
                ["-c", _STATE, record.entry.id], environment
            ).last_line.partition(" ")
            if state == "untested":
                return replace(outcome, abstention=why)
        return outcome

    def _run(self, arguments: list[str], environment: dict[str, str]) -> Outcome:
        if self._stopped:
            return Outcome(CANNOT_TELL, "interrupted", was_stopped=True)
        # A file and not a pipe, which a reproducer's own children could hold open.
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
                status = process.wait(self.time_limit)
            except subprocess.TimeoutExpired:
                return Outcome(
                    CANNOT_TELL, f"timed out after {self.time_limit:g} s", was_stopped=True
                )
            finally:
                _kill(process)
                self._running.discard(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = output.read().decode(errors="replace").strip().splitlines()
        if status < 0:
            return Outcome(SHOWS, f"died by signal {-status}")
        result = {0: CLEAN, 1: SHOWS}.get(status, CANNOT_TELL)
        return Outcome(result, lines[-1].strip() if lines else f"exit status {status}")

    def stop(self) -> None:
        self._stopped = True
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


def would_be_applied(record: Record) -> bool:
    """Whether the patch gets an "on" run. One that fails to load does, and is then broken."""
    return survey.hook_is_active() and (
        record.selected or record.awaits_opt_in or record.state == "failed"
    )


def _environment(record: Record, patched: bool) -> dict[str, str]:
    environment = dict(os.environ)
    # Some other patch's failure would hide this one's result.
    environment["AUTOPATCH_STRICT"] = "0"
    environment.pop("AUTOPATCH_LOG", None)

    def extend(variable: str, separator: str, *values: str) -> None:
        environment[variable] = separator.join(filter(None, [environment.get(variable), *values]))

    if patched and record.awaits_opt_in:
        extend("AUTOPATCH_ENABLE", ",", record.entry.id)
    elif not patched and survey.hook_is_active():
        extend("AUTOPATCH_DISABLE", ",", record.entry.id)
    # `python -m` puts the working directory on sys.path, and running a script does not.
    parents = [os.path.dirname(root) for root in record.copy.roots] if record.copy else []
    here = [parent for parent in parents if parent == _anchor(os.curdir)]
    extend("PYTHONPATH", os.pathsep, *here, record.entry.library_folder)
    return environment


def judge(record: Record, trials: list[Trial]) -> tuple[str, str]:
    """The verdict on a patch, and its detail."""
    if record.state == "absent":
        return "cannot-tell", record.reason
    if not trials:
        return "cannot-tell", f"there is no reproduce.py in {record.entry.folder}"
    judged = [(*_judge_trial(record, trial), trial) for trial in trials]
    verdict, detail, trial = min(judged, key=lambda item: VERDICTS.index(item[0]))
    if len(trials) > 1 and detail:
        detail = f"{os.path.basename(trial.reproducer)}: {detail}"
    return verdict, detail


def _judge_trial(record: Record, trial: Trial) -> tuple[str, str]:
    off, on = trial.off, trial.on
    if off.result == SHOWS and on is None:
        return "unpatched", survey.reason(record)
    if on and on.abstention:
        return "unpatched", on.abstention
    # A patch that turns a wrong result into an error has not fixed it.
    if on and (
        on.result == SHOWS or (off.result == SHOWS and on.result != CLEAN and not on.was_stopped)
    ):
        if record.state == "failed":
            return "broken", record.reason
        if record.awaits_opt_in and (Settings().lock or sys.flags.ignore_environment):
            return "unpatched", "it is opt-in, and a lock, -I or -E keeps it from being enabled"
        return "broken", f"with the patch on: {on.last_line.removeprefix('cannot tell: ')}"
    if off.result == CANNOT_TELL:
        return "cannot-tell", off.last_line.removeprefix("cannot tell: ")
    if on and on.result == CANNOT_TELL:
        return "cannot-tell", f"with the patch on: {on.last_line.removeprefix('cannot tell: ')}"
    if off.result == SHOWS:
        return "fixed", f"without the patch: {off.last_line}"
    return "not-affected", ""
