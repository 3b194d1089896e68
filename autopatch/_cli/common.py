"""What the catalogue commands share."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from .._base.usage import UsageError
from .._catalogue import declared as _declared
from .._catalogue import entries as _catalogue
from .._catalogue.entries import Entry
from .._patch.patch import Patch
from .._select import names as _names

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


def resolve(words: Iterable[str]) -> list[Entry]:
    try:
        return _names.resolve(words, _catalogue.all_entries())
    except _names.UnknownName as error:
        raise UsageError(str(error)) from None


def declared(entry: Entry) -> Patch | None:
    """A patch's fields. Its file is run only where they are computed, and never under a lock."""
    patch = _declared.declaration(entry)
    if patch or _catalogue.lock_path():
        return patch
    try:
        with stdout_reserved():
            return entry.load()
    except (Exception, SystemExit):
        return None  # `status` says why.


def releases(patch: Patch) -> str:
    text = " or ".join(specifier or "any" for specifier in patch.affects) or "no published release"
    for name, wanted in patch.requires.items():
        text += f", beside {name} {wanted if isinstance(wanted, str) else ' or '.join(wanted)}"
    return text
