"""Selecting a library's patches as its import starts, and firing them as its modules end."""

from __future__ import annotations

import os
import sys
from _thread import get_ident

from .. import _libraries, _selections, _starting, _watched, _watched_files
from .._base.report import AutopatchError, describe, log, warn
from .._catalogue import entries as _catalogue
from .._select.decide import Selection, select
from .._select.installed import Copy
from .._select.settings import is_on
from . import loaded as _loaded
from .apply import log_state, report_failure, run_after, run_around
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    from .._patch.patch import Hook
    from .._select.record import Record

# No lock guards any of this: one held while a patch imports something could deadlock, and would
# stay locked in a forked child. Where two threads race, `setdefault` picks the winner.
selections: dict[str, Selection] = _selections
_selecting: set[tuple[int, str]] = set()
_executing: set[str] = set()
_callbacks: dict[str, list[Callable[[Any], object]]] = {}
_claims: dict[tuple[int, int], tuple[object, object]] = {}
_lock_warnings: set[str] = set()


@hidden
def execute(spec: ModuleSpec, module: Any, body: Callable[[], None], as_main: bool = False) -> None:
    """Run a watched module's body, with the patches that wait for it."""
    name = spec.name
    is_registered = sys.modules.get(name) is module
    _executing.add(name)
    try:
        prepare_library(spec)
        for record, hook in hooks_for(spec, ("around",)):
            body = _surround(record, hook, module, name, body)
        body()
    finally:
        _executing.discard(name)
    if not as_main:
        # A module may put another object in its place.
        _finish(spec, sys.modules.get(name, module) if is_registered else module)


def _surround(
    record: Record, hook: Hook, module: Any, name: str, body: Callable[[], None]
) -> Callable[[], None]:
    return hidden(lambda: run_around(record, hook, module, name, body))


@hidden
def _finish(spec: ModuleSpec, module: Any, late: bool = False) -> None:
    for record, hook in hooks_for(spec, ("after", "after_file")):
        if _claim(hook, spec):
            run_after(record, hook, module, spec.name, late)
    _insist(spec)
    for callback in list(_callbacks.get(spec.name, ())):
        if _claim(callback, spec):
            callback(module)


def _claim(waiter: object, execution: object) -> bool:
    """True once for each execution of a module, which an import and a catch-up can both see."""
    claim = (waiter, execution)
    return _claims.setdefault((id(waiter), id(execution)), claim) is claim


def hooks_for(spec: ModuleSpec, whens: tuple[str, ...]) -> list[tuple[Record, Hook]]:
    """By patch id, so that the lowest is innermost."""
    return [
        (record, hook)
        for _, selection in sorted(selections.copy().items())
        for record in selection.records
        if record.is_armed
        for hook in record.hooks
        if hook.when in whens and _is_target(record, hook, spec)
    ]


def _is_target(record: Record, hook: Hook, spec: ModuleSpec) -> bool:
    if not hook.file_suffixes:
        return spec.name in hook.targets
    origin = os.path.normpath(spec.origin or "")
    return origin.endswith(hook.file_suffixes) and bool(
        record.copy and record.copy.contains(origin)
    )


def prepare_library(spec: ModuleSpec, late: bool = False) -> None:
    """Select and arm the patches of the library that this module belongs to, once for a copy."""
    library = spec.name.partition(".")[0]
    turn = (get_ident(), library)
    if library not in _libraries or turn in _selecting:  # A patch file may import its library.
        return
    if library != spec.name:
        # Another finder started the library, or another thread, which this one has passed.
        parent = _loaded.spec_of(sys.modules.get(library))
        if library in selections or parent is None:
            return
        spec = parent
    _selecting.add(turn)
    try:
        copy = Copy(spec)
        earlier = selections.get(library)
        if earlier and earlier.copy and earlier.copy.roots != copy.roots:
            del selections[library]
        if library not in selections:
            selection = select(library, copy, _catalogue.lock_path())
            _watch(selection.records)
            if selections.setdefault(library, selection) is selection:
                _arm(selection, late)
    except AutopatchError:
        raise
    except Exception as error:
        message = f"the patches of {library} could not be selected: {describe(error)}"
        if is_on("AUTOPATCH_STRICT"):
            raise AutopatchError(message) from error
        warn(message)
    finally:
        _selecting.discard(turn)
        _starting.discard(library)
    _insist(spec)


def _watch(records: list[Record]) -> None:
    for record in records:
        for hook in record.hooks if record.is_armed else ():
            if hook.file_suffixes:
                _watched_files.update(hook.file_suffixes)
            else:
                _watched.update(hook.targets)


def _arm(selection: Selection, late: bool) -> None:
    strict = is_on("AUTOPATCH_STRICT")
    for record in selection.records:
        if record.entry.overrides and is_on("AUTOPATCH_LOG"):
            log(f"{record.entry.folder} replaces {', '.join(record.entry.overrides)}")
        log_state(record)
        if record.state == "failed" and not strict:
            report_failure(record)
        if record.patch and record.is_armed:
            record.patch._on_new_hook = _adopter(record)
    if selection.lock_mismatches and not strict:
        message = _lock_message(selection)
        if message not in _lock_warnings:
            _lock_warnings.add(message)
            warn(message)
    _catch_up(selection.records, late)


def _adopter(record: Record) -> Callable[[Hook], None]:
    """For a hook that another hook declares."""

    def adopt(hook: Hook) -> None:
        _watch([record])
        _catch_up([record], late=False)

    return adopt


def _catch_up(records: list[Record], late: bool) -> None:
    """Fire the hooks whose modules were imported before anyone watched them."""
    hooks = [
        (record, hook)
        for record in records
        if record.is_armed
        for hook in record.waiting_hooks()
        if hook.when != "around"
    ]
    names = {name for _, hook in hooks for name in hook.targets}
    by_file = any(hook.file_suffixes for _, hook in hooks)
    # A module moves to the end of sys.modules as it finishes, so this is the order of finishing.
    for name, module in sys.modules.copy().items():
        if name in names or by_file:
            spec = _loaded.spec_of(module) or _loaded.bare_spec(name)
            due = [(record, hook) for record, hook in hooks if _is_target(record, hook, spec)]
            if due and _has_finished(name, module, spec):
                for record, hook in due:
                    if _claim(hook, spec):
                        run_after(record, hook, module, name, late)


def _has_finished(name: str, module: Any, spec: ModuleSpec) -> bool:
    """If not, `_finish` is called when it does."""
    return not (module is None or name in _executing or _loaded.defer(module, spec, _finish))


def _lock_message(selection: Selection) -> str:
    return f"lock mismatch: {'; '.join(selection.lock_mismatches)}"


def _insist(spec: ModuleSpec) -> None:
    """Under AUTOPATCH_STRICT a retry fails too, as does a library that swallowed the error."""
    selection = selections.get(spec.name.partition(".")[0])
    if selection and is_on("AUTOPATCH_STRICT"):
        if selection.lock_mismatches:
            raise AutopatchError(_lock_message(selection))
        for record in selection.records:
            if record.state == "failed":
                report_failure(record)


def patch_loaded_libraries() -> None:
    for library in sorted(_libraries):
        module = sys.modules.get(library)
        if spec := _loaded.spec_of(module):
            _has_finished(library, module, spec)
            prepare_library(spec, late=True)


def when_imported(name: str, callback: Callable[[Any], object]) -> None:
    # A waiter of its own for each registration, though the callback be the same.
    waiter = hidden(lambda module: callback(module))
    _callbacks.setdefault(name, []).append(waiter)
    _watched.add(name)
    module = sys.modules.get(name)
    spec = _loaded.spec_of(module) or _loaded.bare_spec(name)
    if _has_finished(name, module, spec) and _claim(waiter, spec):
        callback(module)


def roll_back_everything(reason: str) -> None:
    for selection in selections.values():
        for record in selection.records:
            if record.patch and record.is_armed:
                record.selected = False
                record.settle("disabled", reason)
                record.patch._undo()
