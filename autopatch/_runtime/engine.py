"""One watched module, from start to end: select its library's patches, edit it, run it, hook it."""

from __future__ import annotations

import sys
from _thread import get_ident

from .. import _bootstrap, _libraries, _watched_loosely
from .._base import disk, modules
from .._base.report import AutopatchError, describe, warn, warn_despite_filters
from .._catalogue import entries, patch_files
from .._select import record as reasons
from .._select.installed import Copy
from .._select.record import Record
from .._select.selection import Selection, active_records, in_force
from .._select.settings import Settings
from . import hooks
from .loader import call_after, callbacks, has_finished, hidden, unfinished, unstarted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

# This is the seam for `autopatch impact`, which puts a selection here whose patches count calls.
select: Callable[[str, Copy | None, Settings], Selection] = Selection
_editing: Any = None  # That module, once a selected patch has an edit.
_selecting: set[tuple[int, str]] = set()
_said: set[str] = set()


@hidden
def execute(spec: ModuleSpec, module: Any, loader: Any) -> None:
    name = spec.name
    is_registered = sys.modules.get(name) is module

    @hidden
    def body() -> None:
        unstarted.discard(name)
        if edited := _editing and _editing.edited_module(spec, loader):
            edited.run(module)
        else:
            loader.exec_module(module)

    unfinished.add(name)
    try:
        prepare_library(spec)
        hooks.surrounded(spec, module, body)()
    finally:
        unstarted.discard(name)
        unfinished.discard(name)
    # A module may put another object in its place.
    _finish(spec, sys.modules.get(name, module) if is_registered else module)


@hidden
def _finish(spec: ModuleSpec, module: Any) -> None:
    """A module's body has ended."""
    for record, hook in hooks.waiting_for(spec, "after", "after_file"):
        if hooks.claim(hook, spec):
            hooks.run_after(record, hook, module, spec.name)
    _raise_again(spec.name.partition(".")[0])
    for callback in list(callbacks.get(spec.name, ())):
        if hooks.claim(callback, spec):
            callback(module)


def prepare_library(spec: ModuleSpec, late: bool = False) -> None:
    """Select and arm the patches of the library that this module belongs to, once for each copy."""
    library = spec.name.partition(".")[0]
    turn = (get_ident(), library)
    if library not in _libraries or turn in _selecting:  # A patch file may import its library.
        return
    if library != spec.name:
        # Another thread may have started the library, and this one may have passed it.
        parent = modules.spec_of(sys.modules.get(library))
        if library in in_force or parent is None:
            return _raise_again(library)
        spec = parent
    _selecting.add(turn)
    settings = Settings()
    try:
        _select(library, Copy(spec), settings, late)
    except AutopatchError:
        raise
    except Exception as error:
        message = f"the patches of {library} could not be selected: {describe(error)}"
        if settings.relies_on(None) or (settings.files and settings.strict is None):
            raise AutopatchError(message) from error
        warn(message)
    finally:
        _selecting.discard(turn)
        _watched_loosely.discard(library)
    _raise_again(library)


def _select(library: str, copy: Copy, settings: Settings, late: bool) -> None:
    earlier = in_force.get(library)
    if earlier and earlier.copy and earlier.copy.roots != copy.roots:
        del in_force[library]
    if library not in in_force:
        selection = select(library, copy, settings)
        for record in selection.active:  # They are watched before other threads can see them.
            _watch(record)
        if in_force.setdefault(library, selection) is selection:
            records = [*selection.active, *_library_records()]
            for record in records:
                _listen(record)
            _report(selection)
            for record in records:
                if record.patch and record.patch._edits:
                    _editing.check_early(record)
            _catch_up(records, late)


def _watch(record: Record) -> None:
    global _editing
    hooks.watch(record)
    if record.patch and record.patch._edits:
        if not _editing:
            from . import editing as _editing
        _editing.watch(record)


def _listen(record: Record) -> None:
    def adopt(hook: object) -> None:
        hooks.watch(record)
        _catch_up([record], late=False)

    assert record.patch
    record.patch._journal.on_new_hook = adopt
    record.patch._journal.on_hidden = lambda detail: record.fail(reasons.HIDDEN, detail)


def _library_records() -> list[Record]:
    """The hooks of each `library.py` run once any patch is selected, or a team has a catalogue."""
    selections = list(in_force.copy().values())
    records = []
    for selection in selections:
        folder, settings = entries.built_in_folder(selection.library), selection.settings
        library = patch_files.library_in(folder)
        is_needed = library._hooks and (settings.sources[1:] or any(e.active for e in selections))
        is_off = any(names.spell_out(library._journal.patch_id) for names in settings.disable)
        if is_needed and not is_off and hooks.claim(library, selection):
            record = Record(
                entries.Entry(selection.library, "library", folder), selection.copy, settings
            )
            record.patch = library
            _watch(record.decide(reasons.AFFECTED, basis="version"))
            selection.active = [*selection.active, record]
            records.append(record)
    return records


def _report(selection: Selection) -> None:
    """Log and warn. What stops the import is raised by `_raise_again`."""
    settings = selection.settings
    for record in selection.records if settings.logs else ():
        if record.entry.overrides:
            record.log(f"{record.entry.folder} replaces {', '.join(record.entry.overrides)}")
        record.log()
    problems = [file.problem for file in settings.files if file.problem]
    if settings.strict and (settings.disable or settings.enable):
        from .._select.names import unknown_names

        problems += unknown_names(settings, entries.all_entries())
    for problem in filter(_is_unsaid, problems):
        warn(problem)
    for record in selection.records:
        if record.reason is reasons.DOES_NOT_LOAD and not record.stops_the_import:
            record.report_failure()
    is_tolerated = selection.lock_mismatches and not settings.relies_on(None)
    if is_tolerated and _is_unsaid(selection.describe_mismatches()):
        warn_despite_filters(selection.describe_mismatches())


def _is_unsaid(message: str) -> bool:
    is_unsaid = message not in _said
    _said.add(message)
    return is_unsaid


def _raise_again(library: str) -> None:
    """A retry of the import fails too, and so does a library that has swallowed the error."""
    if selection := in_force.get(library):
        if selection.lock_mismatches and selection.settings.relies_on(None):
            raise AutopatchError(
                f"{selection.describe_mismatches()}. Review that and run `autopatch lock`, or set"
                " AUTOPATCH_STRICT=0 to run with the locked patches that are left."
            )
        for record in selection.records:
            if record.reason.state == "failed" and record.stops_the_import:
                record.report_failure()


def _catch_up(records: list[Record], late: bool) -> None:
    """Run the hooks whose modules were imported before anyone watched them."""
    waiting = [
        (record, hook)
        for record in records
        if record.is_armed
        for hook in record.waiting_hooks()
        if hook.when != "around"
    ]
    names = {name for _, hook in waiting for name in hook.targets} & sys.modules.keys()
    by_file = tuple(end for _, hook in waiting for end in hook.file_suffixes)
    # A module moves to the end of sys.modules as it finishes, so this is the order of finishing.
    for name, module in sys.modules.copy().items() if by_file or names else ():
        if name in names or by_file:
            spec = _spec_of(name, module)
            if name in names or disk.absolute(str(spec.origin)).endswith(by_file):
                due = [pair for pair in waiting if hooks.is_target(*pair, spec)]
                if due and has_finished(name, module, spec, _finish):
                    for record, hook in due:
                        if hooks.claim(hook, spec):
                            hooks.run_after(record, hook, module, name, late)


def _spec_of(name: str, module: object) -> ModuleSpec:
    """An object that a module left in its own place gets a bare spec."""
    return modules.spec_of(module) or _bootstrap.ModuleSpec(name, None)


def patch_loaded_libraries() -> None:
    for library in sorted(_libraries):
        module = sys.modules.get(library)
        if spec := modules.spec_of(module):
            has_finished(library, module, spec, _finish)
            prepare_library(spec, late=True)


def when_imported(name: str, callback: Callable[[Any], object]) -> None:
    # Each registration gets a waiter of its own, even if the callback is the same.
    waiter = hidden(lambda module: callback(module))
    call_after(name, waiter)
    module = sys.modules.get(name)
    spec = _spec_of(name, module)
    if has_finished(name, module, spec, _finish) and hooks.claim(waiter, spec):
        callback(module)


def turn_everything_off(origin: str) -> list[str]:
    """Returns the ids of the patches that cannot be taken back, which stay as they are."""
    kept = []
    for record in active_records():
        if record.patch and record.is_armed:
            if record.ran_edited or record.patch._journal.sets:
                kept.append(record.entry.id)
            else:
                record.decide(reasons.TURNED_OFF, origin)
    return kept
