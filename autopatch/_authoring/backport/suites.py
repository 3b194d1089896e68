"""The few files of a repository that some of its tests need, as a folder that runs by itself."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..target import is_test
from . import carrying
from .history import History

_MOST_DATA_FILES = 50


class Suite(NamedTuple):
    """`files` are texts by path. `tests` are the paths to give to pytest.

    A test that gives one of the `warnings` fails.
    """

    files: dict[str, str]
    tests: list[str]
    warnings: tuple[str, ...] = ()

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))


def is_test_file(path: str) -> bool:
    name = posixpath.basename(path)
    is_named = re.match(r"test.*\.py$|.*_tests?\.py$", name)
    return bool(is_named) and not re.search(r"/testing/_internal/|/_src/test_", path)


def assemble(
    history: History, tests: dict[str, str], known: set[str], read: Callable[[str], str]
) -> Suite:
    """Add the conftests, helper modules and data that `tests` lead to, among the `known` paths."""
    files = dict(tests)
    unread = list(tests)
    while unread:
        path = unread.pop()
        text = files[path]
        for needed in (*modules_needed(path, text, known), *_data_needed(path, text, known)):
            if needed not in files and not is_the_library(history, needed):
                files[needed] = read(needed)
                unread += [needed] if needed.endswith(".py") else []
    moved = {path: _move(history, path, text) for path, text in files.items()}
    # Without these, pytest would import each of the package's test folders as the same `tests`.
    packages = {
        f"{folder.as_posix()}/__init__.py": ""
        for path, (new_path, _) in moved.items()
        if new_path != path
        for folder in Path(new_path).parents[:-1]
    }
    return Suite(packages | dict(moved.values()), [moved[path][0] for path in tests])


def is_the_library(history: History, path: str) -> bool:
    return bool(history.in_package(path)) and not (is_test(path) or path.endswith("conftest.py"))


def modules_needed(path: str, text: str, known: set[str], at_the_top: bool = False) -> list[str]:
    """With `at_the_top`, only those without which the file cannot be imported."""
    parts = path.split("/")[:-1]
    folders = ["".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1)]
    wanted = [f"{folder}conftest.py" for folder in folders]
    wanted += [f"{folder}__init__.py" for folder in folders[:-1]]
    names: list[str] = []
    for node in carrying.parse(text).body if at_the_top else ast.walk(carrying.parse(text)):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            module = getattr(node, "module", None)
            names += [f"{module}.{each.name}" if module else each.name for each in node.names]
            names.append(module or "")
        elif isinstance(
            node, (ast.Assign, ast.AugAssign)
        ) and "pytest_plugins" in carrying.words_in(node):
            names += _strings_in(node)
    for stem in (name.replace(".", "/") for name in names):
        wanted += [f"{at}{stem}{end}" for at in folders for end in (".py", "/__init__.py")]
    return [each for each in wanted if each in known]


def _data_needed(path: str, text: str, known: set[str]) -> list[str]:
    folder = posixpath.dirname(path) + "/"
    strings = {posixpath.basename(each.rstrip("/")) for each in _strings_in(carrying.parse(text))}
    data = [
        other
        for other in sorted(known)
        if other.startswith(folder)
        and not is_test_file(other)
        and strings.intersection(other[len(folder) :].split("/"))
    ]
    named = [other for other in data if posixpath.basename(other) in strings]
    return (named + data)[:_MOST_DATA_FILES]


def _strings_in(tree: ast.AST) -> list[str]:
    constants = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    return [each for each in constants if isinstance(each, str)]


def _move(history: History, path: str, text: str) -> tuple[str, str]:
    """Tests inside the package go elsewhere, or their folder would hide the installed library."""
    inner = history.in_package(path)
    if inner is None:
        return path, text
    package = inner.split("/")[:-1]

    def absolute(found: re.Match[str]) -> str:
        base = package[: len(package) - len(found[2]) + 1]
        if is_test("/".join([*base, ""])):
            return found[0]
        return f"{found[1]}{'.'.join([*base, found[3]]).rstrip('.')}"

    if path.endswith(".py"):
        text = re.sub(r"(?m)^(\s*from )(\.+)([\w.]*)", absolute, text)
    return f"tests_of_{inner}", text
