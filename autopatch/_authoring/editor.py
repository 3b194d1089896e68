"""Changing a draft in the user's editor."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .._base.modules import read_source
from .._base.report import Conflict, UsageError
from .._edit import markers
from .._edit.placing import Failure
from .._edit.source import Draft, text_of


@contextlib.contextmanager
def edited(draft: Draft, names: list[str], failures: list[Failure]) -> Iterator[None]:
    """Open copies of these files, and put them back. If the body refuses, the copies are kept."""
    scratch = Path(tempfile.mkdtemp(prefix="autopatch-"))
    copies = {name: scratch / name for name in [*names, *(each.name for each in failures)]}
    try:
        for name, copy in copies.items():
            source = draft.file(name)
            text = text_of(markers.with_markers(name, failures, draft))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text.encode(source.encoding if source else "utf-8", "surrogateescape"))
        _run_editor(list(copies.values()))
        for name, copy in copies.items():
            text = read_source(str(copy))[0]
            if markers.has_markers(text) and any(each.name == name for each in failures):
                raise UsageError(f"conflict markers are left in {name}")
            if text.strip() or draft.file(name):
                draft.write(name, text)
        yield
    except (UsageError, Conflict, OSError, SyntaxError, UnicodeError) as error:
        place = f"copy is {copy}" if len(copies) == 1 else f"copies are in {scratch}"
        raise UsageError(f"{error}. Nothing was saved; your {place}") from None
    shutil.rmtree(scratch)


def _run_editor(paths: list[Path]) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        status = subprocess.call([*shlex.split(editor), *paths])
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot run the editor {editor!r} ({error}); set VISUAL or EDITOR"
        ) from None
    if status:
        raise UsageError(f"the editor exited with status {status}")
