"""`uv.lock`, `poetry.lock`, `pdm.lock` and `pylock.toml`: each is an array of packages."""

from __future__ import annotations

from .document import Table
from .model import Dependency, PinError, Project, checked_name, quoted
from .requirement import wheel_version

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
        version = None if _is_source_tree(package) else _version(package)
        project.dependencies.append(Dependency(name, document.path, version))


def _version(package: Table) -> str | None:
    if version := package.string("version"):
        return version
    files = [*package.tables("wheels"), *package.tables("archive")]
    names = (file.string(key) for file in files for key in ("name", "path", "url"))
    return next(filter(None, map(wheel_version, names)), None)


def _is_source_tree(package: Table) -> bool:
    # pylock says so by a key of the package, uv by a key of `source`, and Poetry by its `type`.
    source = package.table("source")
    return not _SOURCE_TREES.isdisjoint([*package.values, *source.values, source.string("type")])
