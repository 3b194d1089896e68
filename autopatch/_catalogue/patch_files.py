"""Running a patch's file, which declares its hooks and edits. It runs at most once in a process."""

from __future__ import annotations

from .._patch.edits import Edit
from .._patch.patch import Patch
from . import modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .entries import Entry

_outcomes: dict[str, Patch | BaseException] = {}


def run(entry: Entry) -> Patch:
    """Raises whatever the file raised."""
    if entry.folder not in _outcomes:
        try:
            _outcomes.setdefault(entry.folder, _run(entry))
        except (Exception, SystemExit) as error:
            _outcomes.setdefault(entry.folder, error)
    outcome = _outcomes[entry.folder]
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def _run(entry: Entry) -> Patch:
    snapshot = entry.snapshot()
    patch = vars(modules.load_patch_file(entry.library_folder, entry.name)).get("patch")
    if not isinstance(patch, Patch):
        raise TypeError("the file must define `patch = Patch(...)`")
    patch.id = entry.id
    patch._is_sealed = True
    for edit in patch._edits:
        if not isinstance(edit, Edit) and not edit.changes:
            name = str(edit.file_name).removeprefix("./")
            if name not in snapshot.own.files:
                patch._undo()
                raise FileNotFoundError(f"there is no {name} beside patch.py")
            edit.read(snapshot.own.content(name), entry.library)
    return patch
