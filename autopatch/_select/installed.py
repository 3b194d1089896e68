"""Which version is installed: that of the very copy being imported, read from folder names."""

from __future__ import annotations

import sys

from .._base import disk, modules
from .._base.versions import name_matches, normalize
from .._catalogue import entries, patch_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec

    from .._patch.patch import Library

UNKNOWN = "unknown"  # It is there, and no metadata gives one version of it.


class Folder:
    """The metadata in one folder, by normalized name. An egg's name need not hold its version."""

    def __init__(self, path: str) -> None:
        self.names = disk.names_in(path)
        self.versions: dict[str, list[str]] = {}
        self.eggs: set[str] = set()
        for entry in self.names:
            if entry.endswith(".dist-info"):
                name, _, version = entry[: -len(".dist-info")].rpartition("-")
                self.versions.setdefault(normalize(name), []).append(version)
            elif entry.endswith(".egg-info"):
                self.eggs.add(normalize(entry[: -len(".egg-info")].partition("-")[0]))
        self.is_archive = path.endswith(".egg") or (not self.names and disk.is_file(path))

    def with_names(self, patterns: Sequence[str]) -> dict[str, list[str]]:
        return {
            name: versions
            for pattern in patterns
            for name, versions in self.versions.items()
            if name_matches(pattern, name)
        }

    def version(self, name: str, facts: Library) -> str | None:
        """None if the folder has no metadata of it. Its parts and forks own the same files."""
        own = self.versions.get(name, [])
        if self.with_names(facts.forks):
            return UNKNOWN
        parts = self.with_names(facts.parts).values()
        found = {*own, *(version for versions in parts for version in versions)}
        return UNKNOWN if len(found) > 1 else next(iter(found), None)


class Copy:
    """One copy of a library on disk, and the metadata around it."""

    def __init__(self, spec: ModuleSpec) -> None:
        self.library = spec.name
        self.is_namespace = not spec.has_location and spec.submodule_search_locations is not None
        self.roots = modules.roots_of(spec)
        self._folders: dict[str, Folder] = {}
        self._versions: dict[str, str | None] = {}
        self._neighbours: dict[str, str | None] = {}

    def contains(self, path: str) -> bool:
        return any(disk.is_inside(path, root) for root in self.roots)

    def version(self, distribution: str) -> str | None:
        """None where no metadata belongs to this copy, or where it contradicts itself."""
        if distribution not in self._versions:
            found = self._find_version(normalize(distribution))
            self._versions[distribution] = None if found is UNKNOWN else found
        return self._versions[distribution]

    def neighbour_version(self, distribution: str) -> str | None:
        """The version of another distribution, from the first on sys.path. None if it is absent."""
        if distribution not in self._neighbours:
            self._neighbours[distribution] = self._find_neighbour(normalize(distribution))
        return self._neighbours[distribution]

    def _folder(self, path: str) -> Folder:
        if path not in self._folders:
            self._folders[path] = Folder(path)
        return self._folders[path]

    def _find_neighbour(self, name: str) -> str | None:
        import_name = name.replace("-", "_")
        facts = _facts(import_name)
        is_importable = False
        for path in _search_path():
            folder = self._folder(path)
            if version := folder.version(name, facts):
                return version
            if name in folder.eggs or folder.is_archive:
                from .metadata import version_in

                if version := version_in(name, [path]):
                    return version
            if import_name in folder.names:  # a source tree, or a fork of another name
                is_importable |= disk.is_file(f"{path}/{import_name}/__init__.py")
        return UNKNOWN if is_importable else None

    def _find_version(self, name: str) -> str | None:
        facts = _facts(self.library)
        for root in self.roots:
            if version := self._version_above(root, name, facts):
                return version
        import os

        for root in self.roots:
            if version := self._version_above(os.path.realpath(root), name, facts):
                return version
        parents = [disk.parent(root) for root in self.roots]
        if not any(
            name in folder.versions or name in folder.eggs or folder.is_archive
            for folder in map(self._folder, [*parents, *_search_path()])
        ):
            return None
        from .metadata import editable_version, version_in

        return editable_version(name, self.roots, _search_path()) or version_in(name, parents)

    def _version_above(self, path: str, name: str, facts: Library) -> str | None:
        while disk.SEP in path and (path := disk.parent(path)):
            if version := self._folder(path).version(name, facts):
                return version
        return None


def find_copy(library: str) -> Copy | None:
    """The copy that is imported, or that `import` would find."""
    spec = modules.find_library(library)
    return Copy(spec) if spec else None


def _facts(library: str) -> Library:
    return patch_files.library_in(entries.built_in_folder(library))


def _search_path() -> list[str]:
    return [disk.absolute(entry) for entry in sys.path if isinstance(entry, str)]
