"""What the catalogue commands share."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .._base.report import UsageError
from .._catalogue import entries as catalogue
from .._catalogue import patch_files
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration
from .._select import names
from .._select.settings import Settings

SCHEMA = 1


def print_json(**fields: Any) -> None:
    print(json.dumps({"schema": SCHEMA, **fields}, indent=2))


@contextlib.contextmanager
def stdout_reserved() -> Iterator[None]:
    """Patch files and libraries may print, from C too, and stdout is for the command's result."""
    with contextlib.ExitStack() as stack:
        if sys.stdout and sys.stderr:
            sys.stdout.flush()
            saved = os.dup(1)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 1)
            os.dup2(2, 1)
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield


def leave_the_working_directory_out() -> None:
    """Run in a clone, `python -m autopatch` would find its package, and not the installed one."""
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]


def resolve(words: Iterable[str]) -> list[Entry]:
    try:
        return names.resolve(words, catalogue.all_entries())
    except names.UnknownName as error:
        raise UsageError(str(error)) from None


def declared(entry: Entry) -> Declaration | None:
    """A patch's fields. Its file is run only where they are computed, and never under a lock."""
    patch = entry.declaration()
    if patch or Settings().lock:
        return patch
    try:
        with stdout_reserved():
            return entry.completed(patch_files.run(entry)._declared)
    except (Exception, SystemExit):
        return None  # `status` says why.


def releases(patch: Declaration) -> str:
    text = " or ".join(specifier or "any" for specifier in patch.affects) or "no published release"
    for name, wanted in patch.requires.items():
        text += f", beside {name} {wanted if isinstance(wanted, str) else ' or '.join(wanted)}"
    return text


def report_written(folder: Path, notes: Iterable[str] = ()) -> None:
    """Say what stands between a patch that was just written and its being in force."""
    from .._authoring.folders import advice
    from .._authoring.project import is_installed_as

    for note in notes:
        print(note, file=sys.stderr)
    for entry in catalogue.entries(folder.parent.name):
        for other in (entry.folder, *entry.overrides) if entry.name == folder.name else ():
            if not is_installed_as(folder.parent.parent, str(Path(other).parent.parent)):
                print(f"{entry.id} is also the id of {other}; the later wins", file=sys.stderr)
    if text := advice(folder.parent.parent):
        print(text)
    if Settings().lock:
        print("A lock is in force: run `autopatch lock` to let it in.")


def spare_the_syntax_trees() -> None:
    """A search keeps millions of nodes, and collecting among them would take most of its time."""
    gc.set_threshold(1_000_000)


def end_like_ctrl_c() -> None:
    """A scheduler's SIGTERM, or a closed terminal, must not leave child processes running."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
