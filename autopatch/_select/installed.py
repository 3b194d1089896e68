"""Which version is installed: that of the very copy being imported, read from folder names."""

from __future__ import annotations

import os
import sys

from .. import _list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from importlib.metadata import Distribution


class Copy:
    """One copy of a library on disk, and the metadata around it."""

    def __init__(self, spec: ModuleSpec) -> None:
        self.is_namespace = not spec.has_location and spec.submodule_search_locations is not None
        # Its folders, or the file of a library that is a single module.
        self.roots = [_absolute(path) for path in spec.submodule_search_locations or ()]
        if spec.has_location and spec.origin and not self.roots:
            self.roots = [_absolute(spec.origin)]
        self._listings: dict[str, list[str]] = {}
        self._versions: dict[str, str | None] = {}

    def contains(self, path: str) -> bool:
        return any(_is_inside(path, root) for root in self.roots)

    def version(self, distribution: str) -> str | None:
        """None where no metadata belongs to this copy, or where it contradicts itself."""
        if distribution not in self._versions:
            self._versions[distribution] = self._find_version(distribution)
        return self._versions[distribution]

    def neighbour_version(self, distribution: str) -> str | None:
        """The version of another distribution: the first on sys.path."""
        for folder in _search_path():
            if versions := self._versions_in(folder, distribution):
                return versions[0] if len(versions) == 1 else None
        return None

    def _find_version(self, distribution: str) -> str | None:
        for root in self.roots:
            versions = self._versions_above(root, distribution) or self._versions_above(
                os.path.realpath(root), distribution
            )
            if versions:
                return versions[0] if len(versions) == 1 else None
        return self._version_from_metadata(distribution)

    def _versions_above(self, path: str, distribution: str) -> list[str]:
        while (parent := os.path.dirname(path)) != path:
            if versions := self._versions_in(parent, distribution):
                return versions
            path = parent
        return []

    def _versions_in(self, folder: str, distribution: str) -> list[str]:
        if folder not in self._listings:
            self._listings[folder] = [n for n in _list(folder) if n.endswith(".dist-info")]
        wanted = normalize(distribution)
        found = set()
        for entry in self._listings[folder]:
            name, _, version = entry.removesuffix(".dist-info").rpartition("-")
            if normalize(name) == wanted:
                found.add(version)
        return sorted(found)

    def _version_from_metadata(self, distribution: str) -> str | None:
        """The slow way, for editable installs, zip archives and egg-info."""
        # The standard library's: importing the backport changes sys.meta_path.
        from importlib.metadata import distributions

        parents = [os.path.dirname(root) for root in self.roots]
        try:
            for found in distributions(name=distribution, path=_search_path()):
                if any(self._is_editable_source(found, root) for root in self.roots):
                    return found.metadata["Version"]
            for found in distributions(name=distribution, path=parents):
                return found.metadata["Version"]
        except (OSError, ValueError, LookupError, TypeError, AttributeError, DeprecationWarning):
            return None  # Corrupt metadata tells no version.
        return None

    @staticmethod
    def _is_editable_source(found: Distribution, root: str) -> bool:
        import json
        from urllib.parse import unquote, urlsplit

        origin = json.loads(found.read_text("direct_url.json") or "{}")
        if not origin.get("dir_info", {}).get("editable"):
            return False
        project = unquote(urlsplit(origin["url"]).path)
        return _is_inside(root, project.lstrip("/") if os.name == "nt" else project)


def normalize(distribution: str) -> str:
    return distribution.lower().replace("-", "_").replace(".", "_")


def _search_path() -> list[str]:
    return [_absolute(entry) for entry in sys.path if isinstance(entry, str)]


def _absolute(path: str) -> str:
    try:
        return os.path.abspath(path)
    except OSError:  # The working directory was deleted.
        return path


def _is_inside(path: str, folder: str) -> bool:
    return any(
        (resolve(path) + os.sep).startswith(resolve(folder).rstrip(os.sep) + os.sep)
        for resolve in (_absolute, os.path.realpath)
    )
