"""Running a patch's reproducers in fresh processes, off and on, and judging the outcomes."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass

from .. import _anchor
from .._base.processes import Processes
from .._select.record import OPT_IN, Record
from .._select.settings import Settings
from . import survey

SHOWS, CLEAN, CANNOT_TELL = "shows", "clean", "cannot-tell"
# A patch with several reproducers gets the first of these that any of them earned.
VERDICTS = ("broken", "unpatched", "fixed", "cannot-tell", "not-affected")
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


class Runner(Processes):
    def run(self, record: Record, reproducer: str, patched: bool) -> Outcome:
        environment = _environment(record, patched)
        status, last_line = self.python([reproducer], environment)
        if status is None:
            return Outcome(CANNOT_TELL, last_line, was_stopped=True)
        result = SHOWS if status < 0 else {0: CLEAN, 1: SHOWS}.get(status, CANNOT_TELL)
        if patched and record.probing and result == SHOWS:
            answer = self.python(["-c", _STATE, record.entry.id], environment).last_line
            if answer.startswith("untested "):
                return Outcome(result, last_line, abstention=answer.removeprefix("untested "))
        return Outcome(result, last_line)


def would_be_applied(record: Record) -> bool:
    """Whether the patch gets an "on" run. One that fails to load does, and is then broken."""
    return survey.hook_is_active() and (
        record.selected or record.reason is OPT_IN or record.state == "failed"
    )


def _environment(record: Record, patched: bool) -> dict[str, str]:
    environment = dict(os.environ)
    # Some other patch's failure would hide this one's result.
    environment["AUTOPATCH_STRICT"] = "0"
    environment.pop("AUTOPATCH_LOG", None)

    def extend(variable: str, separator: str, *values: str) -> None:
        environment[variable] = separator.join(filter(None, [environment.get(variable), *values]))

    if patched and record.reason is OPT_IN:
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
        return "cannot-tell", record.message()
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
        return "unpatched", survey.outlook(record, [record])[1]
    if on and on.abstention:
        return "unpatched", on.abstention
    # A patch that turns a wrong result into an error has not fixed it.
    if on and (
        on.result == SHOWS or (off.result == SHOWS and on.result != CLEAN and not on.was_stopped)
    ):
        if record.state == "failed":
            return "broken", record.message()
        if record.reason is OPT_IN and (Settings().lock or sys.flags.ignore_environment):
            return "unpatched", "it is opt-in, and a lock, -I or -E keeps it from being enabled"
        return "broken", f"with the patch on: {on.last_line.removeprefix('cannot tell: ')}"
    if off.result == CANNOT_TELL:
        return "cannot-tell", off.last_line.removeprefix("cannot tell: ")
    if on and on.result == CANNOT_TELL:
        return "cannot-tell", f"with the patch on: {on.last_line.removeprefix('cannot tell: ')}"
    if off.result == SHOWS:
        return "fixed", f"without the patch: {off.last_line}"
    return "not-affected", ""
