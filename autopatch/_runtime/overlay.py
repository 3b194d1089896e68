"""Showing the import system and `pkgutil` the modules that diffs add, and hiding deleted ones."""

from __future__ import annotations

import sys
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from typing import TYPE_CHECKING, Any

from .._base import disk

if TYPE_CHECKING:
    from collections.abc import Iterator
    from importlib.machinery import ModuleSpec

    from .plans import PlannedFile

_files: dict[str, PlannedFile] = {}  # by path
_folders: set[str] = set()


def show(files: list[PlannedFile]) -> None:
    if _path_hook not in sys.path_hooks:
        sys.path_hooks.insert(0, _path_hook)
    for file in files:
        if (file.is_new or not file.bytecode) and file.journal.fixes:
            _files[file.path] = file
            _folders.add(disk.parent(file.path.removesuffix(f"{disk.SEP}__init__.py")))
        for record in file.owners:
            if not file.plan.modules_of(record):  # It only deletes, so no module will run for it.
                record.succeed(file.module)
    for folder in list(sys.path_importer_cache):
        if disk.absolute(folder or ".") in _folders:
            sys.path_importer_cache.pop(folder, None)


def _path_hook(folder: str) -> Overlay:
    if disk.absolute(folder or ".") not in _folders:
        raise ImportError("no diff adds or deletes a module here")
    return Overlay(folder)


def _in_force(path: str) -> PlannedFile | None:
    file = _files.get(path)
    return file if file and all(record.is_armed for record in file.owners) else None


class Overlay:
    """The finder of one folder. It passes on to the finder that the folder would have had."""

    def __init__(self, folder: str) -> None:
        self.path = disk.absolute(folder or ".")
        self._real: Any = None  # A new package has no folder on disk.
        for hook in sys.path_hooks:
            try:
                self._real = self._real or (hook is not _path_hook and hook(folder))
            except ImportError:
                continue

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        stem = f"{self.path}{disk.SEP}{name.rpartition('.')[2]}"
        files = [*filter(None, map(_in_force, (f"{stem}{disk.SEP}__init__.py", f"{stem}.py")))]
        for file in files:
            if file.bytecode:
                return spec_from_file_location(
                    name, file.path, loader=SourceFileLoader(name, file.path)
                )
        for record in (record for file in files for record in file.owners):
            record.ran_edited.append(name)  # The program has seen that the module is gone.
        return None if files or not self._real else self._real.find_spec(name, target)

    def invalidate_caches(self) -> None:
        if self._real:
            self._real.invalidate_caches()

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """`pkgutil` calls this. The second value says whether the module is a package."""
        import pkgutil

        found = dict(pkgutil.iter_importer_modules(self._real)) if self._real else {}  # type: ignore[attr-defined]
        for file in sorted(filter(None, map(_in_force, _files)), key=lambda f: bool(f.bytecode)):
            stem = file.path.removesuffix(f"{disk.SEP}__init__.py")
            leaf = file.module.rpartition(".")[2]
            if disk.parent(stem) == self.path:
                found.pop(leaf, None)
                found.update({leaf: stem != file.path} if file.bytecode else {})
        return ((prefix + name, is_package) for name, is_package in sorted(found.items()))
