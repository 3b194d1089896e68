"""Which installed library a diff is for, and which of its files matter to a program."""

from __future__ import annotations

import collections
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from importlib_metadata import packages_distributions

from .._base import disk
from .._base.errors import UsageError
from .._catalogue import entries
from .._patch.diffs import NO_FILE, is_idle
from .._select.installed import Copy, find_copy
from .received import FileDiff

_ASIDE = {"test", "tests", "doc", "docs", "examples", "benchmarks"}
_NATIVE = {
    *(".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".cu", ".cuh", ".hip", ".inc", ".m", ".mm"),
    *(".metal", ".pyx", ".pxd", ".pxi", ".rs", ".f", ".f90", ".td", ".so", ".pyd"),
}
_BACKUP = re.compile(r"(?<=\.py)(\.(orig|bak|old|new|fixed)|~)$")


class NativeChange(UsageError):
    """A diff changes what only a new build can bring."""


class Target(NamedTuple):
    """An installed library."""

    library: str
    copy: Copy
    distribution: str

    @property
    def version(self) -> str | None:
        return self.copy.version(self.distribution)

    def __str__(self) -> str:
        return f"{self.library} {self.version or 'as installed'}"

    def has(self, path: str) -> bool:
        """`path` starts with the import name."""
        return any(disk.is_file(f"{disk.parent(root)}/{path}") for root in self.copy.roots)


def installed(library: str) -> Target | None:
    copy = find_copy(library) if library.isidentifier() else None
    return Target(library, copy, distribution_of(library)) if copy and copy.roots else None


def distribution_of(library: str) -> str:
    for entry in entries.entries(library):
        if (declaration := entry.declaration()) and declaration.distribution:
            return declaration.distribution
    owners = packages_distributions().get(library, [])
    return library if not owners or library in owners else owners[0]


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool({"test", "tests"} & set(folders)) or bool(re.match(r"test_|.*_tests?\.", name))


def find(files: list[FileDiff]) -> tuple[Target, str]:
    """The library, and what its paths in the diff lack in front: nothing, or its own folder."""
    for file in files:
        if ".." in file.name.split("/"):
            raise UsageError(f"the path {file.name} leaves the package")
    names = [name for file in files for name in _names(file) if not is_idle(name)]
    candidates = {part.removesuffix(".py") for name in names for part in _outer_parts(name)}
    copies = {name: find_copy(name) for name in candidates if name.isidentifier()}
    votes: collections.Counter[str] = collections.Counter()
    for name in names:
        for library, copy in sorted(copies.items(), key=lambda item: name.find(item[0])):
            path = path_in(library, name)
            if copy and path and _belongs(copy, path):
                votes[library] += 1
                break
    if len(votes) > 1:
        raise UsageError(f"it changes {' and '.join(sorted(votes))}; make a diff for each")
    if votes and (target := installed(next(iter(votes)))):
        return target, ""
    # A diff that was made inside the package's folder does not name it.
    olds = [file.old for file in files if file.old.endswith(".py") or _BACKUP.search(file.old)]
    owners = [
        library
        for library in (sorted(packages_distributions()) if olds else ())
        if library.isidentifier()
        and (copy := find_copy(library))
        and all(
            any(disk.is_file(f"{root}/{_BACKUP.sub('', old)}") for root in copy.roots)
            for old in olds
        )
    ]
    if len(owners) == 1 and (target := installed(owners[0])):
        return target, f"{owners[0]}/"
    if owners:
        raise UsageError(f"{olds[0]} could be in {' or '.join(owners)}; make the diff further up")
    for file in files:
        refuse_native(file.name)
    raise UsageError(f"no library that is installed here has {(names or [files[0].name])[0]}")


def _names(file: FileDiff) -> list[str]:
    """`diff -u` compares a file with a copy, and either may be the one with the real name."""
    return [_BACKUP.sub("", name) for name in (file.new, file.old) if name != NO_FILE]


def _outer_parts(name: str) -> list[str]:
    parts = name.split("/")
    return [] if _ASIDE & set(parts[:1]) else [part for part in parts if part not in _ASIDE]


def _belongs(copy: Copy, path: str) -> bool:
    """A folder of the working directory can pass for a namespace package, but is not installed."""
    bases = [disk.parent(root) for root in copy.roots]
    if copy.is_namespace and disk.absolute(".") in bases:
        return False
    return any(
        disk.is_file(f"{base}/{path}") or ("/" in path and not copy.is_namespace) for base in bases
    )


def path_in(library: str, name: str) -> str | None:
    """From the import name on. Of `lib/lib/x.py`, the outer folder is the checkout."""
    parts = name.split("/")
    for index, part in enumerate(parts):
        if part in _ASIDE and index < 2 and not name.startswith("/"):
            return None
        if part == library or parts[index:] == [f"{library}.py"]:
            return "/".join(parts[index:])
    return None


def sort_out(
    files: list[FileDiff], target: Target, lacking: str = ""
) -> tuple[list[FileDiff], list[str]]:
    """The changes to modules, under their paths in site-packages, and the files left out."""
    kept, left_out = [], []
    for file in files:
        paths = [
            each for name in _names(file) for each in _readings(target.library, lacking + name)
        ]
        existing = next(filter(target.has, paths), None)
        path = paths[0] if paths and (file.is_move or not existing) else existing
        if file.is_move and not path_in(target.library, lacking + file.new):
            path = None
        if path is None or _is_beside_the_code(path, target):
            if path is None and file.name.startswith("/"):
                raise UsageError(f"the path {file.name} leaves the package")
            refuse_native(file.name)
            left_out.append(file.name)
        elif not path.endswith(".py"):
            raise NativeChange(f"it changes {file.name}, which is not Python source")
        elif file.new == NO_FILE or not (file.hunks or file.is_move or file.old == NO_FILE):
            left_out.append(file.name)  # A module that stays does no harm.
        else:
            old = path_in(target.library, lacking + file.old) if file.is_move else path
            kept.append(file._replace(old=NO_FILE if file.old == NO_FILE else old or "", new=path))
    return kept, list(dict.fromkeys(left_out))


def _readings(library: str, name: str) -> list[str]:
    path = path_in(library, name)
    deeper = path and path_in(library, path.partition("/")[2])
    return [each for each in (path, deeper) if each]


def _is_beside_the_code(path: str, target: Target) -> bool:
    in_a_test_folder = bool({"test", "tests"} & set(path.split("/")[1:-1]))
    is_test_support = "/testing/_internal/" in path
    return (
        is_idle(path)
        or in_a_test_folder
        or is_test_support
        or (is_test(path) and not target.has(path))
    )


def refuse_native(name: str) -> None:
    is_aside = is_test(name) or _ASIDE & set(name.split("/")[:-1])
    if PurePosixPath(name).suffix in _NATIVE and not is_aside:
        raise NativeChange(f"it changes {name}, which is native code and needs a new build")
