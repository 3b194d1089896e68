"""Running one hook of one patch, all or nothing."""

from __future__ import annotations

from .._base.report import AutopatchError, describe, log, warn
from .._select.settings import is_on
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._patch.patch import Hook
    from .._select.record import Record


def log_state(record: Record) -> None:
    if is_on("AUTOPATCH_LOG"):
        log(f"{record.entry.id}: {record.state}: {record.reason}")


def report_failure(record: Record, cause: BaseException | None = None) -> None:
    if is_on("AUTOPATCH_STRICT"):
        raise AutopatchError(f"patch {record.entry.id} failed: {record.reason}") from cause
    warn(
        f"patch {record.entry.id} failed, and is not applied: {record.reason}."
        f" AUTOPATCH_DISABLE={record.entry.id} silences this."
    )


def run_after(record: Record, hook: Hook, module: Any, name: str, late: bool = False) -> None:
    try:
        if _probe_admits(record, hook, module, name):
            hook.function(module)
            _succeed(record, hook, name, late)
    except BaseException as error:
        _fail(record, name, error)


@hidden
def run_around(
    record: Record, hook: Hook, module: Any, name: str, body: Callable[[], None]
) -> None:
    """Let the hook run the body. The body's own errors are the importer's, not the patch's."""
    runs: list[BaseException | None] = []

    @hidden
    def run() -> None:
        try:
            body()
        except BaseException as error:
            runs.append(error)
            raise
        runs.append(None)

    try:
        if _probe_admits(record, hook, module, name):
            hook.function(module, run)
            _succeed(record, hook, name)
            return
    except BaseException as error:
        is_program_exit = isinstance(error, SystemExit) and module.__name__ == "__main__"
        if is_program_exit or any(error is raised for raised in runs):
            _succeed(record, hook, name)
            raise
        _fail(record, name, error)
    if not runs:
        body()
    elif runs[-1] is not None:
        raise runs[-1]


def _probe_admits(record: Record, hook: Hook, module: Any, name: str) -> bool:
    if not record.is_armed:
        return False
    probe = record.patch and record.patch._probe
    if not (record.probing and probe) or probe(module):
        return True
    record.outcomes.setdefault(hook, False)
    if record.state == "pending" and not record.waiting_hooks():
        log_state(record.settle("unaffected", "its probe did not find the faulty code"))
    elif is_on("AUTOPATCH_LOG"):
        log(f"{record.entry.id}: its probe did not find the faulty code in {name}")
    return False


def _succeed(record: Record, hook: Hook, name: str, late: bool = False) -> None:
    record.outcomes[hook] = True
    if not record.is_armed and record.patch:
        record.patch._undo()  # Another of its hooks failed meanwhile, in a thread or an import.
    elif late or record.reason == "late":
        log_state(record.settle("applied", "late"))
    else:
        found = "its probe found the faulty code in" if record.probing else "patched"
        log_state(record.settle("applied", f"{found} {name}"))


def _fail(record: Record, name: str, error: BaseException) -> None:
    is_news = record.is_armed
    if is_news:
        record.settle("failed", f"on {name}, {describe(error)}")
    for problem in record.patch._undo() if record.patch else ():
        record.reason += f"; undoing it raised {problem}"
    if not isinstance(error, (Exception, SystemExit)):
        raise error  # Ctrl-C is the user's.
    if is_news:
        log_state(record)
        report_failure(record, error)
