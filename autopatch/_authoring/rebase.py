"""Turning changes into one clean diff against the installed library."""

from __future__ import annotations

import contextlib
from pathlib import Path

from .._base.errors import UsageError
from .._catalogue import entries
from .._patch.diffs import NO_FILE, Diff, FileChange
from .._patch.draft import Draft, Source
from .._patch.edits import Conflict
from .._patch.rendering import render
from .._select.settings import Settings
from .received import FileDiff
from .target import Target


def new_draft(target: Target, base: dict[str, Source] | None = None) -> Draft:
    return Draft(dict(base or {}), target.library, target.copy.roots)


def beneath(target: Target, catalogue: Path, name: str) -> dict[str, Source]:
    """The library as the team's diffs with earlier names leave it. This one may build on them."""
    folders = {entry.name: Path(entry.folder) for entry in entries.entries(target.library)}
    folders |= {path.name: path for path in (catalogue / target.library).glob("*")}
    settings, base = Settings(), dict[str, Source]()
    for other in sorted(folders):
        if other < name and not settings.disables(f"{target.library}.{other}", None):
            draft = new_draft(target, base)
            with contextlib.suppress(Conflict, ValueError):  # It is not in force either.
                apply_stored(folders[other], draft)
                base |= draft.changed
    return base


def apply_stored(folder: Path, draft: Draft) -> None:
    for path in sorted(folder.glob("*.diff")):
        diff = Diff(path.name)
        diff.read(path.read_bytes(), draft.library)
        diff.apply(draft, probing=False)


def apply(files: list[FileDiff], draft: Draft) -> None:
    """Raises Conflict."""
    for file in files:
        change = FileChange(file.new, file.old == NO_FILE, file.hunks)
        if file.is_move and not draft.read(change.module):
            moved = draft.read(FileChange(file.old, False, []).module) if file.old else None
            if moved is None:
                raise Conflict(f"{file.new} is moved from a file that is not installed")
            draft.create(change.module, file.new.endswith("/__init__.py"), moved.text, change)
        change.apply(draft)


def finished_diff(draft: Draft) -> str:
    """Empty if nothing changes. Raises Conflict."""
    text = render(draft)
    try:
        text.encode()
    except UnicodeError:
        raise UsageError("the diff is not UTF-8; save it as such") from None
    draft.compile()
    return text
