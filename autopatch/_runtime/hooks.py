"""Running the hooks that wait for a module. A patch whose hook raises is undone."""

from __future__ import annotations

from .. import _watched, _watched_loosely
from .._base import disk
from .._base.report import CannotTell, describe
from .._select import record as reasons
from .._select.selection import active_records
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    from .._patch.journal import Hook
    from .._select.record import Record

# The kind of each hook with each of its targets. It saves asking every patch about every module.
_awaited: set[tuple[str, str]] = set()
_claims: dict[tuple[int, int], tuple[object, object]] = {}


def watch(record: Record) -> None:
    for hook in record.hooks:
        for target in ("",) if hook.file_suffixes else hook.targets:
            _awaited.add((hook.when, target))
        _watched_loosely.update(hook.file_suffixes)
        _watched.update(() if hook.file_suffixes else hook.targets)


def claim(waiter: object, execution: object) -> bool:
    """True once for each execution of a module, which an import and a catch-up can both see."""
    pair = (waiter, execution)
    return _claims.setdefault((id(waiter), id(execution)), pair) is pair


def waiting_for(spec: ModuleSpec, *whens: str) -> list[tuple[Record, Hook]]:
    name = spec.name
    if _awaited.isdisjoint([(when, target) for when in whens for target in (name, "")]):
        return []
    return [
        (record, hook)
        for record in active_records()
        if record.patch and (name in record.patch._targets or "" in record.patch._targets)
        for hook in record.patch._hooks
        if hook.when in whens and record.is_armed and is_target(record, hook, spec)
    ]


def is_target(record: Record, hook: Hook, spec: ModuleSpec) -> bool:
    if not hook.file_suffixes:
        return spec.name in hook.targets
    origin = disk.absolute(spec.origin) if isinstance(spec.origin, str) and spec.origin else ""
    return origin.endswith(hook.file_suffixes) and bool(
        record.copy and record.copy.contains(origin)
    )


def run_after(record: Record, hook: Hook, module: Any, name: str, late: bool = False) -> None:
    if _anchors_admit(record):
        try:
            if _probe_admits(record, hook, module, name):
                _call(record, hook, module)
                _succeed(record, hook, name, late)
        except BaseException as error:
            _fail(record, name, error)


def surrounded(spec: ModuleSpec, module: Any, body: Callable[[], None]) -> Callable[[], None]:
    """The module's body, inside its `around` hooks."""
    for record, hook in waiting_for(spec, "around"):
        body = _surround(record, hook, module, spec.name, body)
    return body


def _surround(
    record: Record, hook: Hook, module: Any, name: str, body: Callable[[], None]
) -> Callable[[], None]:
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

    @hidden
    def run_hook() -> None:
        runs.clear()
        if _anchors_admit(record):
            try:
                if _probe_admits(record, hook, module, name):
                    _call(record, hook, module, run)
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

    return run_hook


@hidden
def _call(record: Record, hook: Hook, *arguments: Any) -> None:
    assert record.patch
    journal = record.patch._journal
    outer, journal.run = journal.run, (hook, object())
    try:
        journal.hook_function(hook)(*arguments)
    finally:
        journal.run = outer


def _anchors_admit(record: Record) -> bool:
    if record.patch and record.patch._edits and not record.plan:
        from .editing import check_anchors

        check_anchors(record)
    return record.is_armed


def _probe_admits(record: Record, hook: Hook, module: Any, name: str) -> bool:
    probe = record.patch and record.patch._probe
    try:
        if not (record.probing and probe) or probe(module):
            return True
    except CannotTell as reason:
        if record.basis == "forced":
            return True
        record.hook_results.setdefault(hook, False)
        record.doubt(reasons.PROBE_UNSURE, f"{name}: {reason}".removesuffix(": "))
        return False
    record.hook_results.setdefault(hook, False)
    has_edits = record.plan and record.plan.modules_of(record)
    if record.state == "pending" and not (record.waiting_hooks() or has_edits):
        record.stand_down(reasons.PROBE_SAW_FIX)
    else:
        record.log(f"its probe did not find the faulty code in {name}")
    return False


def _succeed(record: Record, hook: Hook, name: str, late: bool = False) -> None:
    record.hook_results[hook] = True
    record.succeed(name, late)


def _fail(record: Record, name: str, error: BaseException) -> None:
    record.fail(reasons.HOOK_RAISED, f"{name}, {describe(error)}", error)
