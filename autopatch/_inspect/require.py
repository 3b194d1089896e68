"""`autopatch.require`: make sure that a bug is out of the way, or say why it is not."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Iterator

from .._base.report import AutopatchError, describe
from .._catalogue.entries import Entry, all_entries
from .._patch.patch import Hook
from .._runtime import editing, outcomes
from .._select import names
from .._select.installed import find_copy
from .._select.record import Record
from . import survey

_SAFE_STATES = ("applied", "unaffected", "absent")


def require_patches(ids: Iterable[str]) -> None:
    try:
        entries = names.resolve(ids, all_entries())
    except names.UnknownName as error:
        raise AutopatchError(str(error)) from None
    problems = [
        f"patch {entry.id} is required, but {problem}"
        for entry in entries
        if (problem := bring_into_force(entry))
    ]
    if problems:
        raise AutopatchError("\n".join(problems))


def bring_into_force(entry: Entry) -> str | None:
    """Import what the patch waits for. The result says what is wrong, if anything is."""
    if find_copy(entry.library) and (error := _import(entry.library)):
        return f"`import {entry.library}` raised {describe(error)}"
    records = survey.selection_of(entry.library).records
    record = next((record for record in records if record.entry.id == entry.id), None)
    if record is None:
        return f"it was added after {entry.library} was imported"

    obstacles = _reach_all(record) if record.is_armed and survey.hook_is_active() else []
    if obstacles and record.is_armed:
        return f"is still pending: {'; '.join(obstacles)}"
    state, reason = survey.foresee(record, [record])
    return None if state in _SAFE_STATES else f"is {state}: {reason}"


def _reach_all(record: Record) -> list[str]:
    obstacles = []
    if record.edit_modules:
        editing.check_anchors(record)
    for module in list(record.edited):
        if record.is_armed and not record.edited[module]:
            error = _import(module)
            if not record.edited[module]:
                obstacles.append(_obstacle(module, error))
    for hook in record.waiting_hooks():
        if record.is_armed and hook not in record.outcomes and (obstacle := _reach(record, hook)):
            obstacles.append(obstacle)
    if record.state == "applied":
        for hook in record.waiting_hooks():
            if hook.file_suffixes and not (hook.optional or obstacles):
                outcomes.doubt(record, f"its file {hook} does not exist")
    if record.state == "pending" and record.outcomes and not obstacles:
        # The other hooks wait for modules that this build does not have.
        outcomes.log_state(record.settle("unaffected", "its probe did not find the faulty code"))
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
        if hook in record.outcomes:
            return None
        if error and hook.optional:
            continue  # as for another vendor's back end, which no program here can use either
        if not (isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}.")):
            obstacle = _obstacle(name, error)
    libraries = {name.partition(".")[0] for name in targets}
    if not (obstacle or hook.optional or hook.file_suffixes) and any(map(find_copy, libraries)):
        outcomes.doubt(record, f"its module {hook} does not exist")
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
