"""`autopatch.require`: make sure that a bug is out of the way, or say why it is not."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Iterator

from .._base.report import AutopatchError, describe
from .._catalogue import entries as _catalogue
from .._patch.patch import Hook
from .._runtime.apply import log_state
from .._select import names as _names
from .._select.record import Record
from . import survey as _survey

_SAFE_STATES = ("applied", "unaffected", "absent")


def require_patches(ids: Iterable[str]) -> None:
    try:
        entries = _names.resolve(ids, _catalogue.all_entries())
    except _names.UnknownName as error:
        raise AutopatchError(str(error)) from None
    problems = [
        f"patch {entry.id} is required, but {problem}"
        for entry in entries
        if (problem := bring_into_force(entry))
    ]
    if problems:
        raise AutopatchError("\n".join(problems))


def bring_into_force(entry: _catalogue.Entry) -> str | None:
    """Import what the patch waits for. The result says what is wrong, if anything is."""
    if _survey.find_copy(entry.library):
        try:
            importlib.import_module(entry.library)
        except Exception as error:
            return f"`import {entry.library}` raised {describe(error)}"
    records = _survey.selection_of(entry.library).records
    record = next((record for record in records if record.entry.id == entry.id), None)
    if record is None:
        return f"it was added after {entry.library} was imported"

    obstacles = []
    if record.is_armed and _survey.hook_is_active():
        for hook in record.waiting_hooks():
            if hook not in record.outcomes and (obstacle := _reach(record, hook)):
                obstacles.append(obstacle)
        if record.state == "pending" and record.outcomes and not obstacles:
            # The other hooks wait for modules that this build does not have.
            log_state(record.settle("unaffected", "its probe did not find the faulty code"))
    if obstacles and record.is_armed:
        return f"is still pending: {'; '.join(obstacles)}"
    if record.state not in _SAFE_STATES:
        return f"is {record.state}: {_survey.reason(record)}"
    return None


def _reach(record: Record, hook: Hook) -> str | None:
    """Import the hook's module. A build that simply has no such module is no obstacle."""
    if hook.file_suffixes:
        files = list(_files_of(record))
        names = [name for path, name in files if path.endswith(hook.file_suffixes)]
        folders = tuple(os.path.dirname(suffix) for suffix in hook.file_suffixes)
        if not names and any(os.path.dirname(path).endswith(folders) for path, _ in files):
            return f"its file {hook} has moved"
    else:
        names = list(hook.targets)
    obstacle = None
    for name in names:
        try:
            importlib.import_module(name)
        except Exception as error:
            is_missing = isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(
                f"{error.name}."
            )
            if not is_missing:
                obstacle = f"`import {name}` raised {describe(error)}"
        else:
            obstacle = f"{name} was loaded without the hook seeing it"
        if hook in record.outcomes:
            return None
    return obstacle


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
