"""Running the files of a catalogue, each at most once, and keeping the bytes that were run.

The modules have the same names in every process, so that pickle finds the classes in them.
"""

from __future__ import annotations

import sys

from .. import _importer, _load, _locate
from .._base import cache, disk
from .._patch.patch import DiffFile, Library, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .entries import Entry

REPRODUCER_FILES = "reproduce_files"  # a folder for what only reproducers need
_UNREADABLE = b"\0unreadable"
_MOST_KEPT = 16 << 20  # A larger file is read when it is asked for.
_load("_base.disk")  # This fills `_importer` where a command has imported this module.
_engine: dict[str, Any] = _importer
_packages: dict[str, str] = {}  # the module name of each library's folder
_libraries: dict[str, Library] = {}
_outcomes: dict[str, Patch | BaseException] = {}
_trees: dict[str, Tree] = {}


class Tree:
    """The files under a folder as this process first read them, in the order of their hashes."""

    def __init__(self, folder: str, skip_patches: bool) -> None:
        self.folder = folder
        self.files = {
            name: text_on_disk(f"{folder}/{name}") if size <= _MOST_KEPT else None
            for name, size in _walk(folder, skip_patches, ())
        }

    def content(self, name: str) -> bytes:
        kept = self.files.get(name)
        return text_on_disk(f"{self.folder}/{name}") if kept is None else kept


def snapshot(entry: Entry) -> tuple[Tree, Tree]:
    """A patch's own files, and the helpers beside its folder. The disk may change; these do not."""
    for folder in (entry.folder, entry.library_folder):
        if folder not in _trees:
            tree = _trees.setdefault(folder, Tree(folder, folder != entry.folder))
            for name, text in tree.files.items():
                _engine["pinned_texts"][disk.absolute(f"{folder}/{name}")] = text
    return _trees[entry.folder], _trees[entry.library_folder]


def text_of(path: str) -> bytes:
    return _engine["pinned_texts"].get(path) or text_on_disk(path)


def text_on_disk(path: str) -> bytes:
    try:
        return disk.read(path)
    except (OSError, ValueError):
        return _UNREADABLE


def is_reproducer(file_name: str) -> bool:
    return file_name.startswith("reproduce") and file_name.endswith(".py")


def _walk(folder: str, skip_patches: bool, above: tuple[object, ...]) -> Iterator[tuple[str, int]]:
    for name in sorted(disk.names_in(folder)):
        path = f"{folder}/{name}"
        is_aside = name in ("__pycache__", REPRODUCER_FILES) or is_reproducer(name)
        if name[0] == "." or name[-1] == "~" or is_aside:
            continue
        if disk.is_file(path):
            yield name, disk.system.stat(path).st_size
        elif not (skip_patches and disk.exists(f"{path}/patch.py")):
            identity = disk.identity(path)
            if identity not in above:  # Links can form a loop.
                for inner, size in _walk(path, False, (*above, identity)):
                    yield f"{name}/{inner}", size


def run(entry: Entry) -> Patch:
    """The patch that the file defines. Raises whatever the file raised, each time."""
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
    if not entry.is_built_in:  # A team's folder is in a checkout, which changes under running jobs.
        snapshot(entry)
    package = f"{package_of(entry.library_folder)}.{entry.name.replace('.', '_')}"
    _engine["modules"].setdefault(package, _engine["new_module"](package, None, entry.folder))
    patch = vars(_engine["load"](f"{package}.patch")).get("patch")
    if not isinstance(patch, Patch):
        raise TypeError("the file must define `patch = Patch(...)`")
    patch._journal.patch_id = entry.id
    try:
        for diff in patch._edits:
            if isinstance(diff, DiffFile):
                read_diff(entry, diff)
    except Exception:
        patch._journal.undo()
        raise
    return patch


def read_diff(entry: Entry, diff: DiffFile) -> None:
    """Raises FileNotFoundError or ValueError."""
    own = snapshot(entry)[0]
    if diff.name not in own.files:
        raise FileNotFoundError(f"there is no {diff.name} beside patch.py")
    diff.data = own.content(diff.name)

    def modules() -> list[str]:
        from .._edit.diff import modules_changed, read_stored

        try:
            return modules_changed(read_stored(diff.data, entry.library))
        except ValueError as error:
            raise ValueError(f"{diff.name}: {error}") from None

    diff.modules = cache.remembered(modules, "modules", entry.library, diff.data)


def library_in(folder: str) -> Library:
    """What a built-in folder's `library.py` defines. It is part of the engine, so has no lock."""
    if folder not in _libraries:
        has_file = disk.is_file(f"{folder}/library.py")
        library = (
            _engine["load"](f"{package_of(folder)}.library").library if has_file else Library()
        )
        library._journal.patch_id = f"{folder.rpartition(disk.SEP)[2]}.library"
        _libraries.setdefault(folder, library)
    return _libraries[folder]


def package_of(library_folder: str) -> str:
    """Make a library's folder a package, so that `from .. import helper` works."""
    if library_folder not in _packages:
        library = library_folder.rpartition(disk.SEP)[2]
        folders = [f"{source}{disk.SEP}{library}" for source in _locate()[0]]
        folders[1:] = filter(disk.is_folder, folders[1:])
        rank = folders.index(library_folder) if library_folder in folders else len(folders)
        name = f"autopatch._patch_files.{library}_{rank}"
        while name in _packages.values():
            name += "_"
        _engine["modules"].setdefault(name, _engine["new_module"](name, None, library_folder))
        _packages.setdefault(library_folder, name)
    name = _packages[library_folder]
    sys.modules.setdefault(name, _engine["modules"][name])
    return name
