"""The `library.py` of a built-in folder. It counts as a part of the engine, and needs no lock."""

from __future__ import annotations

from .._base import disk
from .._patch.patch import Library
from . import modules

_libraries: dict[str, Library] = {}


def library_in(library_folder: str) -> Library:
    """One without facts or hooks where the folder has no such file."""
    if library_folder not in _libraries:
        library = Library()
        if disk.is_file(f"{library_folder}/library.py"):
            library = modules.load(f"{modules.package_of(library_folder)}.library").library
        library.id = f"{library_folder.rpartition(disk.SEP)[2]}.library"
        _libraries.setdefault(library_folder, library)
    return _libraries[library_folder]
