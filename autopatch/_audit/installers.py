"""The literal requirements of `setup.py`, `tox.ini` and notebooks. None of their code is run."""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Iterator

from .._base.versions import normalize
from . import shell
from .document import Table
from .model import NAME, Dependency, PinError, Project, Text
from .requirement import IS_A_VARIABLE, add_requirement
from .requirements_file import RequirementsReader
from .setup_cfg import parse_ini

_SETUP = re.compile(r"^[ \t]*(?:from|import) (?:setuptools|distutils)\b", re.M)
_VERSIONED = re.compile(rf"\s*({NAME})\s*(?:\[[^]]*\]\s*)?(?:[<>=!~]=|[<>]|@ )")
_KEYWORDS = ("install_requires", "extras_require", "tests_require")
_COLLECTING = (
    "append",
    "extend",
    "insert",
    "add",
    "setup",
    "dict",
    "update",
    "format",
    "split",
    "splitlines",
)
_TOX = re.compile(r"^\[(?:tox|testenv(?::.*)?)\][ \t]*$", re.M)
_FACTORS = re.compile(r"([\w!{},. -]+):\s+(.*)")
_MAGIC = re.compile(r"\s*(?:[!%]+|(?=(?:pip|conda) install ))(.*)")


def is_setup_py(path: str, text: str) -> bool:
    return os.path.basename(path) == "setup.py" or bool(_SETUP.search(text))


def read_setup_py(project: Project, path: str, tree: ast.Module) -> None:
    """Which branch runs is not known, so each requirement stands alone."""
    given = [e for e in ast.walk(tree) if isinstance(e, ast.keyword) and e.arg in _KEYWORDS]
    listed = {id(node) for each in given for node in _literals(each.value, tree)}
    for node, text in _strings(tree):
        place = f"{path}:{node.lineno}"
        for line in filter(None, (each.partition(" #")[0].strip() for each in text.split("\n"))):
            if (named := _VERSIONED.match(line)) and re.search(
                r"[{%]|[<>=]$", line.partition(";")[0]
            ):
                project.dependencies.append(
                    Dependency(normalize(named[1]), place, why=IS_A_VARIABLE)
                )
            elif named or id(node) in listed:
                with contextlib.suppress(PinError):  # It is prose, or a file's name.
                    add_requirement(project, line, place, group=place)
    for each in given:
        if any(not isinstance(node, ast.Constant) for node in _literals(each.value, tree)):
            project.skip(f"{path}:{each.lineno}", str(each.arg), "some of it is computed")


def _literals(node: ast.AST, tree: ast.Module, depth: int = 0) -> Iterator[ast.AST]:
    """The items of a list or a table, through sums and variables, as far as the text tells."""
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        parts = list[ast.AST](node.elts)
    elif isinstance(node, ast.Dict):
        parts = list(node.values)
    elif isinstance(node, ast.BinOp) and not isinstance(node.left, ast.Constant):
        parts = [node.left, node.right]
    elif isinstance(node, ast.Name) and depth < 3:
        depth += 1
        parts = [
            each.value
            for each in tree.body
            if isinstance(each, ast.Assign) and node.id in map(ast.unparse, each.targets)
        ] or [ast.Pass()]
    else:
        yield node
        return
    for part in parts:
        yield from _literals(part, tree, depth)


def _strings(tree: ast.Module) -> Iterator[tuple[ast.expr, str]]:
    """Those that may be requirements: no message, docstring, comparison or need of the build."""
    pending: list[ast.AST] = [tree]
    for node in pending:
        name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else "setup"
        is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.JoinedStr):
            yield (
                node,
                "".join(
                    str(getattr(e, "value", "")) if isinstance(e, ast.Constant) else "{}"
                    for e in node.values
                ),
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node, node.value
        elif name in _COLLECTING and not (
            is_prose
            or isinstance(node, (ast.Raise, ast.Assert, ast.Compare))
            or (isinstance(node, ast.keyword) and node.arg == "setup_requires")
        ):
            pending += ast.iter_child_nodes(node)


def is_tox(text: str) -> bool:
    return bool(_TOX.search(text))


def read_tox(project: Project, path: str, text: str) -> None:
    text = re.sub(r"\{(?:toxinidir|tox_root)\}(?:/|\{/\})?", "./", text)
    parser = parse_ini(path, text, "tox.ini")
    for section in parser.sections():
        for key, value in parser.items(section):
            place = f"{path}: {section}.{key}"
            for _, line in shell.logical_lines(value):
                conditional = _FACTORS.fullmatch(line.strip())
                factors, line = conditional.groups() if conditional else ("", line.strip())
                group = f"tox {section} {factors}"
                if key.startswith("commands"):
                    # tox starts its commands without a shell, so `>` belongs to a requirement.
                    quoted = re.sub(r"""(?<!\S)[^\s'"]*[<>][^\s'"]*""", r"'\g<0>'", line)
                    shell.read_line(project, quoted, path, place, group)
                elif key == "deps" and line and not line.startswith("{["):  # That is read too.
                    try:
                        RequirementsReader(project, group).read_line(line, path, place)
                    except PinError:
                        project.skip(place, line, "only tox would tell what it installs")


def is_notebook(document: Table) -> bool:
    return "cells" in document.values


def read_notebook(project: Project, document: Table) -> None:
    for number, cell in enumerate(document.tables("cells"), 1):
        if cell.string("cell_type") != "code":
            continue
        is_split = isinstance(cell.values.get("source"), list)
        text = "".join(cell.strings("source")) if is_split else cell.string("source")
        is_a_script = re.match(r"\s*%%(?:bash|sh|shell)\b", text)
        place = f"{document.path}: cell {number}"
        for _, line in shell.logical_lines(text):
            if command := line if is_a_script else (magic := _MAGIC.match(line)) and magic[1]:
                shell.read_line(project, command, document.path, place)
        lines = [line if "install" in line else "" for line in text.split("\n")]
        project.partly_read.append(Text(place, "\n".join(lines)))
