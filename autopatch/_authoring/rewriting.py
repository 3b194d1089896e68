"""Changing and deleting several patches of a team's folder, all or none."""

from __future__ import annotations

import contextlib
import tempfile
from pathlib import Path

from .._base.atomic import write_atomically
from .._base.report import UsageError
from . import project


def rewrite(catalogue: Path, texts: dict[Path, str], deleted: list[Path]) -> None:
    """`texts` are for files that exist, and `deleted` are the folders of patches."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".", dir=catalogue) as bin_folder,
            contextlib.ExitStack() as undoing,
        ):
            for path, text in texts.items():
                undoing.callback(_restore, path, path.read_bytes())
                write_atomically(path, text.encode())
            for index, folder in enumerate(deleted):
                undoing.callback(folder.rename(Path(bin_folder, str(index))).rename, folder)
            undoing.pop_all()
    except OSError as error:
        raise UsageError(
            f"cannot change {error.filename}: {error.strerror}; nothing was changed"
        ) from None
    for library in {folder.parent for folder in deleted}:
        with contextlib.suppress(OSError):  # It holds other patches.
            library.rmdir()
    project.note_change(catalogue)


def _restore(path: Path, data: bytes) -> None:
    if path.read_bytes() != data:
        write_atomically(path, data)
