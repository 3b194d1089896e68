"""Recording what became of a patch, and saying so where it failed."""

from __future__ import annotations

from .._base.report import AutopatchError, log, warn
from .._select.settings import is_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._select.record import Record


def log_state(record: Record) -> None:
    if record.meter:
        record.meter.report_state()
    if is_on("AUTOPATCH_LOG"):
        log(f"{record.entry.id}: {record.state}: {record.reason}")


def succeed(record: Record, name: str, late: bool = False) -> None:
    if not record.is_armed:
        if record.patch:
            record.patch._undo()  # Another of its hooks failed meanwhile, in a thread or an import.
    elif record.doubt:
        return
    elif late or record.reason == "late":
        log_state(record.settle("applied", "late"))
    else:
        found = "its probe found the faulty code in" if record.probing else "patched"
        log_state(record.settle("applied", f"{found} {name}{record.chosen_by}"))


def doubt(record: Record, reason: str) -> None:
    """It may be needed somewhere, and is not in force there. What it did elsewhere stays."""
    if record.is_armed and not record.doubt:
        record.doubt = reason
        log_state(record.settle("untested", reason))


def fail(record: Record, reason: str, cause: BaseException | None = None) -> None:
    """Undo the patch. Only the first failure is reported, and none that is the user's Ctrl-C."""
    is_news = record.is_armed
    if is_news:
        record.settle("failed", reason)
        if stay := [module for module, has_run in record.edited.items() if has_run]:
            record.reason += f"; its edits of {', '.join(stay)} cannot be undone"
        else:
            record.is_withdrawn = True
    for problem in record.patch._undo() if record.patch else ():
        record.reason += f"; undoing it raised {problem}"
    if cause and not isinstance(cause, (Exception, SystemExit)):
        raise cause
    if is_news:
        log_state(record)
        report_failure(record, cause)


def report_failure(record: Record, cause: BaseException | None = None) -> None:
    if record.strict:
        raise AutopatchError(f"patch {record.entry.id} failed: {record.reason}") from cause
    warn(
        f"patch {record.entry.id} failed, and is not applied: {record.reason}."
        f" AUTOPATCH_DISABLE={record.entry.id} silences this."
    )
