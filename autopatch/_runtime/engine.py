"""One watched module, from start to end: select its library's patches, edit it, run it, hook it."""

from __future__ import annotations

import os
import sys
from _thread import get_ident

from .. import _libraries, _watched, _watched_loosely
from .._base import module_files
from .._base.report import AutopatchError, describe, warn
from .._catalogue import entries, library_files
from .._select.installed import Copy
from .._select.selection import Selection
from .._select.settings import IMPACT, Settings, is_on
from . import apply, arming, loaded, state
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

_selecting: set[tuple[int, str]] = set()


@hidden
def execute(spec: ModuleSpec, module: Any, loader: Any) -> None:
    name = spec.name
    is_registered = sys.modules.get(name) is module

    @hidden
    def body() -> None:
        state.unstarted.discard(name)
        if state.edited_files or state.new_modules:
            from .editing import edited_module

            if edited := edited_module(spec, loader):
                return edited.run(module)
        loader.exec_module(module)

    state.unfinished.add(name)
    try:
        prepare_library(spec)
        apply.surrounded(spec, module, body)()
    finally:
        state.unstarted.discard(name)
        state.unfinished.discard(name)
    # A module may put another object in its place.
    arming.finish(spec, sys.modules.get(name, module) if is_registered else module)


def prepare_library(spec: ModuleSpec, late: bool = False) -> None:
    """Select and arm the patches of the library that this module belongs to, once for a copy."""
    library = spec.name.partition(".")[0]
    turn = (get_ident(), library)
    if library not in _libraries or turn in _selecting:  # A patch file may import its library.
        return
    if library != spec.name:
        # Another thread started the library, and this one has passed it.
        parent = module_files.spec_of(sys.modules.get(library))
        if library in state.selections or parent is None:
            return
        spec = parent
    _selecting.add(turn)
    try:
        _select(library, Copy(spec), late)
    except AutopatchError:
        raise
    except Exception as error:
        message = f"the patches of {library} could not be selected: {describe(error)}"
        if is_on("AUTOPATCH_STRICT"):
            raise AutopatchError(message) from error
        warn(message)
    finally:
        _selecting.discard(turn)
        _watched_loosely.discard(library)
    arming.insist_on(library)


def _select(library: str, copy: Copy, late: bool) -> None:
    earlier = state.selections.get(library)
    if earlier and earlier.copy and earlier.copy.roots != copy.roots:
        del state.selections[library]
    if library not in state.selections:
        selection = Selection(library, copy, Settings())
        if os.environ.get(IMPACT):
            from . import meter

            meter.attach(selection, library_files.library_in(entries.built_in_folder(library)))
        for record in selection.active:
            arming.watch(record)
        if state.selections.setdefault(library, selection) is selection:
            arming.arm(selection, late)


def patch_loaded_libraries() -> None:
    for library in sorted(_libraries):
        module = sys.modules.get(library)
        if spec := module_files.spec_of(module):
            loaded.has_finished(library, module, spec, arming.finish)
            prepare_library(spec, late=True)


def when_imported(name: str, callback: Callable[[Any], object]) -> None:
    # A waiter of its own for each registration, though the callback be the same.
    waiter = hidden(lambda module: callback(module))
    state.callbacks.setdefault(name, []).append(waiter)
    _watched.add(name)
    module = sys.modules.get(name)
    spec = loaded.spec_of(name, module)
    if loaded.has_finished(name, module, spec, arming.finish) and apply.claim(waiter, spec):
        callback(module)


def roll_back_everything(reason: str) -> list[str]:
    """Returns the ids of the patches that cannot be taken back, which stay as they are."""
    kept = []
    for record in state.active_records():
        if record.patch and record.is_armed:
            if any(record.edited.values()) or record.patch._journal.leaves_copies:
                kept.append(record.entry.id)
            else:
                record.selected, record.is_withdrawn = False, True
                record.settle("disabled", reason)
                record.patch._undo()
    return kept
