"""Making selected patches wait for their modules, and firing the hooks of those that have ended."""

from __future__ import annotations

import sys

from .. import _watched, _watched_loosely
from .._base import disk
from .._base.report import AutopatchError, insist, log, warn
from .._catalogue import entries, library_files
from .._select.record import Record
from .._select.settings import is_on
from . import apply, loaded, outcomes, state
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

    from .._select.selection import Selection

_said: set[str] = set()


def watch(record: Record) -> None:
    """Before the selection is published, so that no other thread gets past it."""
    for hook in record.hooks:
        for target in ("",) if hook.file_suffixes else hook.targets:
            state.awaited.add((hook.when, target))
        _watched_loosely.update(hook.file_suffixes)
        _watched.update(() if hook.file_suffixes else hook.targets)
    if record.edit_modules and not record.anchors_are_checked:
        modules = record.edit_modules
        _watched.update(modules)
        record.loaded_too_early = {
            name for name in modules if name in sys.modules and name not in state.unstarted
        }
        for name, path in record.edit_files().items():
            if path:
                state.edited_files[path] = name
                _watched.add(path)
            else:
                state.new_modules.add(name)


def arm(selection: Selection, late: bool) -> None:
    if is_on("AUTOPATCH_LOG"):
        for record in selection.records:
            if record.entry.overrides:
                log(f"{record.entry.folder} replaces {', '.join(record.entry.overrides)}")
            outcomes.log_state(record)
    _report(selection)
    records = [*selection.active, *_arm_libraries()]
    for record in records:
        _listen(record)
    for record in records:
        if record.is_armed and _might_never_load(record):
            from .editing import check_anchors

            check_anchors(record)
    _catch_up(records, late)


def _report(selection: Selection) -> None:
    settings = selection.settings
    problems = [file.problem for file in settings.files if file.problem]
    if settings.strict and (settings.disable or settings.enable):
        from .._select.names import unknown_names

        problems += unknown_names(settings, entries.all_entries())
    for problem in problems:
        if _is_news(problem):
            warn(problem)
    if not settings.strict:  # or else `insist_on` raises
        for record in selection.records:
            if record.state == "failed":
                outcomes.report_failure(record)
        if selection.lock_mismatches and _is_news(message := _lock_message(selection)):
            insist(message)


def _is_news(message: str) -> bool:
    is_news = message not in _said
    _said.add(message)
    return is_news


def _arm_libraries() -> list[Record]:
    """The hooks of `library.py` serve every patch, also one that is selected later."""
    selections = list(state.selections.copy().values())
    armed = []
    for selection in selections if any(each.active for each in selections) else ():
        folder = entries.built_in_folder(selection.library)
        library = library_files.library_in(folder)
        is_off = any(names.spell_out(library.id) for names in selection.settings.disable)
        if library._hooks and not is_off and apply.claim(library, selection):
            record = Record(entries.Entry(selection.library, "library", folder), selection.copy)
            record.take(library)
            record.selected, record.strict = True, selection.settings.strict
            watch(record)
            selection.active = [*selection.active, record]
            armed.append(record)
    return armed


def _listen(record: Record) -> None:
    def adopt(hook: object) -> None:
        watch(record)
        _catch_up([record], late=False)

    assert record.patch
    record.patch._journal.on_new_hook = adopt
    record.patch._journal.on_hidden = lambda reason: outcomes.fail(record, reason)


def _might_never_load(record: Record) -> bool:
    """Anchors are checked as the first edited module loads. One that is gone never will."""
    edits = record.patch._edits if record.patch else ()
    return bool(record.loaded_too_early) or any(
        not getattr(edit, "optional", False) and state.new_modules.issuperset(edit.modules)
        for edit in edits
    )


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
    by_file = tuple(end for _, hook in hooks for end in hook.file_suffixes)
    # A module moves to the end of sys.modules as it finishes, so this is the order of finishing.
    for name, module in sys.modules.copy().items() if by_file or names & sys.modules.keys() else ():
        if name in names or by_file:
            spec = loaded.spec_of(name, module)
            if name in names or disk.absolute(str(spec.origin)).endswith(by_file):
                due = [pair for pair in hooks if apply.is_target(*pair, spec)]
                if due and loaded.has_finished(name, module, spec, finish):
                    for record, hook in due:
                        if apply.claim(hook, spec):
                            apply.run_after(record, hook, module, name, late)


@hidden
def finish(spec: ModuleSpec, module: Any) -> None:
    """A module's body has ended."""
    for record, hook in apply.hooks_for(spec, ("after", "after_file")):
        if apply.claim(hook, spec):
            apply.run_after(record, hook, module, spec.name)
    insist_on(spec.name.partition(".")[0])
    for callback in list(state.callbacks.get(spec.name, ())):
        if apply.claim(callback, spec):
            callback(module)


def _lock_message(selection: Selection) -> str:
    return f"lock mismatch: {'; '.join(selection.lock_mismatches)}"


def insist_on(library: str) -> None:
    """Under `strict` a retry fails too, as does a library that swallowed the error."""
    selection = state.selections.get(library)
    if selection and selection.settings.strict:
        if selection.lock_mismatches:
            raise AutopatchError(_lock_message(selection))
        for record in selection.records:
            if record.state == "failed":
                outcomes.report_failure(record)
