"""Which installed library a diff is for, and which of its files matter to a program."""

from __future__ import annotations

import collections
import re
import sys
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import importlib_metadata

from .._base import disk
from .._base.report import UsageError
from .._catalogue import entries
from .._edit.diff import FileDiff, is_never_read, path_in
from .._edit.source import Draft
from .._select.installed import Copy, find_copy

_ASIDE = {"test", "tests", "doc", "docs", "examples", "benchmarks"}
_NATIVE = {
    *(".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".cu", ".cuh", ".hip", ".inc", ".m", ".mm"),
    *(".metal", ".pyx", ".pxd", ".pxi", ".rs", ".f", ".f90", ".td", ".so", ".pyd"),
}
_BACKUP = re.compile(r"(?<=\.py)(\.(orig|bak|old|new|fixed)|~)$")
_MOST_NAMES = 200  # that are tried as the name of the library
_WAY_OUT = "; if the fix does not need that, leave the file out with --exclude"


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

    def draft(self) -> Draft:
        return Draft(self.library, self.copy.roots)

    def has(self, path: str) -> bool:
        """`path` starts with the import name."""
        return disk.is_file(self.draft().path_of(path))

    def repository(self) -> str | None:
        """The web address of its source, where its metadata gives one."""
        for found in _owners(self.library):
            metadata = found.read_text("METADATA") or ""
            links = re.findall(
                r"(?im)^(?:Project-URL: (source|repo|code|github)?[^,\n]*,|Home-page:) *"
                r"(https://(?:github|gitlab)\.com/[\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?$",
                metadata.partition("\n\n")[0],
            )
            return max(links, key=lambda link: bool(link[0]))[1] if links else None
        return None


def installed(library: str) -> Target | None:
    """None for the standard library too, much of which has loaded before any hook can start."""
    is_eligible = library.isidentifier() and library not in sys.stdlib_module_names
    copy = find_copy(library) if is_eligible else None
    return Target(library, copy, distribution_of(library)) if copy and copy.roots else None


def named(library: str) -> Target:
    if library in sys.stdlib_module_names:
        raise UsageError(
            f"{library} is in the standard library, whose source autopatch does not edit"
        )
    if found := installed(library) or installed(library.lower().replace("-", "_")):
        return found
    raise UsageError(f"{library} is not installed here; give the library's import name")


def distribution_of(library: str) -> str:
    for entry in entries.entries(library):
        if (declaration := entry.declaration()) and declaration.distribution:
            return declaration.distribution
    copy = find_copy(library)
    if copy is None or copy.version(library):
        return library
    return next((found.name for found in _owners(library)), library)


def _owners(library: str) -> list[Any]:
    """The distributions that list the library. One without metadata is no obstacle."""
    listed = re.compile(rf"(?m)^{re.escape(library)}(?:/|\.py,|$)")
    return [
        found
        for found in importlib_metadata.distributions()
        if (found.read_text("METADATA") or found.read_text("PKG-INFO"))
        and listed.search(found.read_text("top_level.txt") or found.read_text("RECORD") or "")
    ]


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool({"test", "tests"} & set(folders)) or bool(re.match(r"test_|.*_tests?\.", name))


def without(files: list[FileDiff], patterns: list[str]) -> list[FileDiff]:
    """A pattern is a path, its end, a folder or a glob."""
    kept = files
    for pattern in patterns:
        forms = [f"*/{pattern.removeprefix('./').strip('/')}{end}" for end in ("", "/*")]
        excluded = [e for e in files if any(fnmatchcase(f"/{e.name}", form) for form in forms)]
        if not excluded:
            raise UsageError(f"--exclude {pattern} matches no file of the diff")
        kept = [file for file in kept if file not in excluded]
    return kept


def find(files: list[FileDiff]) -> tuple[Target, str]:
    """The library, and what its paths in the diff lack in front: nothing, or its own folder."""
    for file in files:
        if ".." in file.name.split("/"):
            raise UsageError(f"the path {file.name} leaves the package")
    names = [name for file in files for name in _names(file) if not is_never_read(name)]
    words = collections.Counter(part for name in names for part in _outer_parts(name))
    copies = {name: find_copy(name) for name, _ in words.most_common(_MOST_NAMES)}
    votes: collections.Counter[str] = collections.Counter()
    for name in names:
        found = [
            (not any(disk.is_file(f"{disk.parent(root)}/{path}") for root in copy.roots), library)
            for library in _outer_parts(name)
            if (copy := copies.get(library)) and (path := path_in(library, name))
            if _belongs(copy, path)
        ]
        votes.update([min(found, key=lambda pair: pair[0])[1]] if found else [])
    if len(votes) > 1:
        raise UsageError(
            f"it changes {' and '.join(sorted(votes))}; use --exclude to add one at a time"
        )
    if votes and (target := installed(next(iter(votes)))):
        return target, ""
    # A diff that was made inside the package's folder does not name it.
    olds = [_BACKUP.sub("", file.old) for file in files if file.old]
    olds = [old for old in olds if old.endswith(".py")]
    folders = [folder for folder in sys.path if olds and folder.endswith("-packages")]
    owners = [
        library
        for folder in folders
        for library in sorted(filter(str.isidentifier, disk.names_in(folder)))
        if all(disk.is_file(f"{folder}/{library}/{old}") for old in olds)
    ]
    if len(set(owners)) == 1 and (target := installed(owners[0])):
        return target, f"{owners[0]}/"
    if owners:
        raise UsageError(
            f"{olds[0]} could be in {' or '.join(owners[:5])}; make the diff further up"
        )
    for file in files:
        refuse_native(file.name)
    raise UsageError(f"no library that is installed here has {(names or [files[0].name])[0]}")


def _names(file: FileDiff) -> list[str]:
    """`diff -u` compares a file with a copy, and either may be the one with the real name."""
    return [_BACKUP.sub("", name) for name in (file.new, file.old) if name]


def _outer_parts(name: str) -> list[str]:
    """The parts of a path that may be the import name."""
    parts = re.sub(r".*\b(?:site|dist)-packages/", "", name).removesuffix(".py").split("/")
    return [p for p in parts if p.isidentifier() and p not in _ASIDE | sys.stdlib_module_names]


def _belongs(copy: Copy, path: str) -> bool:
    """A folder of the working directory can pass for a namespace package, but is not installed."""
    bases = [disk.parent(root) for root in copy.roots]
    if copy.is_namespace and disk.absolute(".") in bases:
        return False
    return any(
        disk.is_file(f"{base}/{path}") or ("/" in path and not copy.is_namespace) for base in bases
    )


def sort_out(
    files: list[FileDiff], target: Target, lacking: str = ""
) -> tuple[list[FileDiff], list[str]]:
    """The changes to modules, under their paths in site-packages, and the files left out."""
    kept, left_out = [], []
    new_code = "\n".join(
        t for f in files if f.name.endswith(".py") for h in f.hunks for t in h.side("+")
    )
    for file in files:
        paths = [
            each for name in _names(file) for each in _readings(target.library, lacking + name)
        ]
        existing = next(filter(target.has, paths), None)
        path = paths[0] if paths and (file.move or not existing) else existing
        if file.move and not path_in(target.library, lacking + file.name):
            path, file = (
                path_in(target.library, lacking + (file.old or "")),
                file._replace(hunks=[]),
            )
            if path and path.endswith(".py") and not _is_beside_the_code(path, target):
                raise UsageError(f"it moves {path} out of the package{_WAY_OUT}")
        if path is None and file.name.startswith("/"):
            raise UsageError(f"the path {file.name} leaves the package")
        is_data = path and not path.endswith(".py")
        is_read = path and (target.has(path) or path.rpartition("/")[2] in new_code)
        if path is None or _is_beside_the_code(path, target) or (is_data and not is_read):
            refuse_native(file.name)
            left_out.append(file.name)
        elif is_data:
            raise NativeChange(f"it changes {file.name}, which is not Python source{_WAY_OUT}")
        elif file.hunks or file.move or not (file.old and file.new):  # More than its mode changes.
            old = path_in(target.library, lacking + (file.old or "")) if file.move else path
            kept.append(file._replace(old=file.old and (old or file.old), new=file.new and path))
    return kept, list(dict.fromkeys(left_out))


def _readings(library: str, name: str) -> list[str]:
    """In `lib/lib/x.py`, the outer folder may be the checkout."""
    path = path_in(library, name)
    deeper = path and path_in(library, path.partition("/")[2])
    return [each for each in (path, deeper) if each]


def _is_beside_the_code(path: str, target: Target) -> bool:
    """Programs do import packages such as `django.test`, so a folder's name alone does not tell."""
    *folders, name = path.split("/")
    is_a_test_module = bool(re.match(r"test_|conftest\.|.*_tests?\.py$", name))
    is_in_a_test_folder = bool({"test", "tests"} & set(folders[1:]))
    if is_never_read(path) or (is_in_a_test_folder and (is_a_test_module or name[-3:] != ".py")):
        return True
    has_folder = disk.is_folder(disk.parent(target.draft().path_of(path)))
    return not target.has(path) and (is_a_test_module or (is_in_a_test_folder and not has_folder))


def refuse_native(name: str) -> None:
    is_aside = is_test(name) or _ASIDE & set(name.split("/")[:-1])
    if PurePosixPath(name).suffix in _NATIVE and not is_aside:
        raise NativeChange(
            f"it changes {name}, which is native code and needs a new build{_WAY_OUT}"
        )
