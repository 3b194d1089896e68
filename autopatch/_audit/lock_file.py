"""`uv.lock`, `poetry.lock` and `pylock.toml`: each is an array of packages."""

from __future__ import annotations

from .model import Dependency, PinError, Project, checked_name, quoted
from .toml import Table

# A source tree reports some version, but holds other code than the release of that number.
_SOURCE_TREES = {"git", "vcs", "directory", "editable", "virtual"}


def is_lock(document: Table) -> bool:
    keys = document.values.keys()
    # uv writes no array when nothing is locked.
    empty_uv_lock = keys >= {"version", "requires-python"}
    return (
        "lock-version" in keys or isinstance(document.values.get("package"), list) or empty_uv_lock
    )


def read_lock(project: Project, document: Table) -> None:
    project.is_lock = True
    pylock_version = document.string("lock-version")
    if pylock_version and pylock_version.partition(".")[0] != "1":
        raise PinError(f"{document.path}: lock-version {quoted(pylock_version)} is not supported")
    for package in document.tables("packages" if pylock_version else "package"):
        name = checked_name(package.string("name"), package.place("name"))
        version = None if _is_source_tree(package) else package.string("version") or None
        project.dependencies.append(Dependency(name, document.path, version))


def _is_source_tree(package: Table) -> bool:
    # pylock says so by a key of the package, uv by a key of `source`, and Poetry by its `type`.
    source = package.table("source")
    return not _SOURCE_TREES.isdisjoint([*package.values, *source.values, source.string("type")])
