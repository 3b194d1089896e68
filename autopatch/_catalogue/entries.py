"""The patches on disk: finding them in every source, and loading one. It imports no library."""

from __future__ import annotations

import os
import sys
from _frozen_importlib import ModuleSpec, module_from_spec
from _frozen_importlib_external import spec_from_file_location

from .. import _list, _locate
from .._patch.patch import Patch

_packages: dict[str, str] = {}


class Entry:
    """The folder of one patch. `overrides` lists the folders of earlier patches with its id."""

    def __init__(self, library: str, name: str, library_folder: str) -> None:
        self.id = f"{library}.{name}"
        self.library = library
        self.name = name
        self.library_folder = library_folder
        self.folder = os.path.join(library_folder, name)
        self.file = os.path.join(self.folder, "patch.py")
        self.overrides: list[str] = []

    def reproducers(self) -> list[str]:
        names = sorted(filter(is_reproducer, _list(self.folder)))
        return [os.path.join(self.folder, name) for name in names]

    def load(self) -> Patch:
        """Run the patch file, which only declares its hooks. Raises whatever the file raises."""
        name = f"{self._package()}.{self.name.replace('.', '_')}.patch"
        spec = spec_from_file_location(name, self.file)
        assert spec and spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
            patch = vars(module).get("patch")
            if not isinstance(patch, Patch):
                raise TypeError("the file must define `patch = Patch(...)`")
        except BaseException:
            sys.modules.pop(name, None)
            if isinstance(patch := vars(module).get("patch"), Patch):
                patch._undo()
            raise
        patch.id = self.id
        return patch

    def _package(self) -> str:
        """Make the library's folder a package, so that `from .. import helper` works."""
        name = _packages.get(self.library_folder)
        if name is None:
            count = sum(os.path.basename(folder) == self.library for folder in list(_packages))
            name = _packages.setdefault(self.library_folder, f"_autopatch_{self.library}_{count}")
        if name not in sys.modules:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [self.library_folder]
            sys.modules.setdefault(name, module_from_spec(spec))
        return name


def sources() -> list[str]:
    """The catalogue folders. The built-in one is first."""
    return _locate()[0]


def lock_path() -> str | None:
    return _locate()[1]


def is_reproducer(file_name: str) -> bool:
    return file_name.startswith("reproduce") and file_name.endswith(".py")


def libraries() -> list[str]:
    """The import names that have a folder in some source."""
    return sorted(
        {
            name
            for source in sources()
            for name in _list(source)
            if name.isidentifier()
            and name != "__pycache__"
            and os.path.isdir(os.path.join(source, name))
        }
    )


def entries(library: str) -> list[Entry]:
    """The patches of one library, by id. Where two have one id, the later source wins."""
    found: dict[str, Entry] = {}
    for source in sources():
        library_folder = os.path.join(source, library)
        for name in _list(library_folder):
            entry = Entry(library, name, library_folder)
            if name.startswith(".") or not os.path.lexists(entry.file):
                continue
            if earlier := found.get(name):
                # A virtual environment's lib64 is a link to its lib.
                if os.path.realpath(earlier.folder) == os.path.realpath(entry.folder):
                    continue
                entry.overrides = [*earlier.overrides, earlier.folder]
            found[name] = entry
    return [found[name] for name in sorted(found)]


def all_entries() -> list[Entry]:
    return [entry for library in libraries() for entry in entries(library)]
