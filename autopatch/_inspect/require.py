"""`autopatch.require`: make sure that a bug is out of the way, or say why it is not."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Iterator

from .._base.report import AutopatchError, describe
from .._catalogue.entries import Entry, all_entries
from .._patch.journal import Hook
from .._runtime import editing
from .._select import names
from .._select import record as reasons
from .._select.installed import find_copy
from .._select.record import Record
from . import survey

_SAFE_STATES = ("applied", "unaffected", "absent")


def require_patches(ids: Iterable[str]) -> None:
    try:
        entries = names.resolve(ids, all_entries())
    except names.UnknownName as error:
        raise AutopatchError(str(error)) from None
    problems = [f"patch {e.id} is required, but {text}" for e in entries if (text := problem_of(e))]
    if problems:
        raise AutopatchError("\n".join(problems))


def problem_of(entry: Entry) -> str | None:
    """Import what the patch waits for, and say why it is then not in force, if it is not."""
    record, obstacles = import_targets(entry)
    if record is None:
        return f"it was added after {entry.library} was imported"
    if obstacles and record.state != "failed":
        return f"is still pending: {'; '.join(obstacles)}"
    reason, message = survey.outlook(record, [record])
    return None if reason.state in _SAFE_STATES else f"is {reason.state}: {message}"


def import_targets(entry: Entry) -> tuple[Record | None, list[str]]:
    """The patch's record, and a message for each module that could not be imported."""
    error = _import(entry.library) if find_copy(entry.library) else None
    records = survey.selection_of(entry.library).records
    record = next((record for record in records if record.entry.id == entry.id), None)
    if error:
        return record, [_obstacle(entry.library, error)]
    return record, _reach_all(
        record
    ) if record and record.is_armed and survey.hook_is_active() else []


def _reach_all(record: Record) -> list[str]:
    obstacles = []
    if record.edit_modules:
        editing.check_anchors(record)
    for module in record.plan.modules_of(record) if record.plan else ():
        if record.is_armed and module not in record.ran_edited:
            error = _import(module)
            if module not in record.ran_edited:
                obstacles.append(_obstacle(module, error))
    for hook in record.waiting_hooks():
        if record.is_armed and hook not in record.hook_results and (why := _reach(record, hook)):
            obstacles.append(why)
    if record.state == "applied":
        for hook in record.waiting_hooks():
            if hook.file_suffixes and not (hook.optional or obstacles):
                record.doubt(reasons.TARGET_GONE, f"file {hook}")
    if record.state == "pending" and record.hook_results and not obstacles:
        # The other hooks wait for modules that this build does not have.
        record.stand_down(reasons.PROBE_SAW_FIX)
    return obstacles


def _reach(record: Record, hook: Hook) -> str | None:
    """Import the hook's module. Another library that is not installed is no obstacle."""
    if hook.file_suffixes:
        files = list(_files_of(record))
        targets = [name for path, name in files if path.endswith(hook.file_suffixes)]
        folders = tuple(os.path.dirname(suffix) for suffix in hook.file_suffixes)
        has_folder = any(os.path.dirname(path).endswith(folders) for path, _ in files)
        if has_folder and not (targets or hook.optional):
            return f"its file {hook} has moved"
    else:
        targets = list(hook.targets)
    obstacle = None
    for name in targets:
        error = _import(name)
        if hook in record.hook_results:
            return None
        if error and hook.optional:
            continue  # It may be another vendor's back end, which no program here can use either.
        if not (isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}.")):
            obstacle = _obstacle(name, error)
    libraries = {name.partition(".")[0] for name in targets}
    if not (obstacle or hook.optional or hook.file_suffixes) and any(map(find_copy, libraries)):
        record.doubt(reasons.TARGET_GONE, f"module {hook}")
    return obstacle


def _import(name: str) -> Exception | None:
    try:
        importlib.import_module(name)
    except Exception as error:
        return error
    return None


def _obstacle(name: str, error: Exception | None) -> str:
    if error:
        return f"`import {name}` raised {describe(error)}"
    return f"{name} was loaded without the hook seeing it"


def _files_of(record: Record) -> Iterator[tuple[str, str]]:
    """Each Python file of the library with its module's full name, shallowest first."""
    for root in record.copy.roots if record.copy else ():
        for folder, subfolders, file_names in os.walk(root):
            subfolders.sort()
            for file_name in sorted(file_names):
                if file_name.endswith(".py"):
                    path = os.path.join(folder, file_name)
                    inner = os.path.relpath(path, root)[: -len(".py")].replace(os.sep, ".")
                    yield path, f"{record.entry.library}.{inner}".removesuffix(".__init__")
