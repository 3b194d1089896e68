"""Hashes of the code that a stored result depends on, so that a change reruns only what it must."""

from __future__ import annotations

import ast
import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path

_IMPORTS = (ast.Import, ast.ImportFrom)


def of_patch(folder: Path) -> dict[str, str]:
    """Each covers the helpers that its files import, and none covers prose or ranges.

    The run with the patch off depends on `reproducer`, and the run with it on, on `fix` as well.
    `probed` covers all of the patch, since the probing process runs its hooks too.
    """
    files = sorted(folder.glob("*.py"))
    reproducers = [path for path in files if path.name.startswith("reproduce")]
    code = [path for path in files if path not in reproducers]
    return {
        "reproducer": _hash(reproducers, folder.parent, _drop_exit_block),
        "fix": _hash(code, folder.parent, _drop_probes_and_watches),
        "probed": _hash(code, folder.parent, lambda tree: None),
    }


def is_current(row: Mapping[str, object], code: Mapping[str, str]) -> bool:
    """Whether a stored result was measured with the fix and the reproducer that `code` hashes."""
    return all(row.get(part) == code[part] for part in ("fix", "reproducer"))


def _hash(files: list[Path], library: Path, trim: Callable[[ast.Module], None]) -> str:
    files, code = list(files), []
    for path in files:  # The list grows as helpers are found.
        tree = ast.parse(path.read_bytes())
        _drop_prose(tree)
        trim(tree)
        _drop_unused_imports(tree)
        imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, _IMPORTS)]
        for word in re.findall(r"\w+", " ".join(imports)):
            helper = library / f"{word}.py"
            if helper.exists() and helper not in files:
                files.append(helper)
        code.append(_outline(tree))
    return hashlib.sha256(ascii(code).encode()).hexdigest()[:8]


def _outline(value: object) -> object:
    """The tree as nested lists. `ast.dump` and `ast.unparse` differ between Python versions."""
    if isinstance(value, ast.JoinedStr):  # Python 3.12.1 adds empty strings to a format spec.
        return [_outline(part) for part in value.values if getattr(part, "value", None) != ""]
    if isinstance(value, ast.AST):
        fields = [item for item in ast.iter_fields(value) if item[1] not in (None, [])]
        return [type(value).__name__, *([name, _outline(field)] for name, field in fields)]
    return list(map(_outline, value)) if isinstance(value, list) else value


def _drop_prose(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant("")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "Patch":
            node.keywords = []


def _drop_exit_block(tree: ast.Module) -> None:
    tree.body = [
        node
        for node in tree.body
        if not (ast.unparse(node).startswith("if __name__") and "find_fault" in _names(node))
    ]


def _drop_probes_and_watches(tree: ast.Module) -> None:
    """With the constants and functions that only they use."""
    if not any(ast.unparse(node).startswith("patch = ") for node in tree.body):
        return  # A helper's names may be used by other files.
    used_before = _names(tree)
    tree.body = [node for node in tree.body if "patch.probe" not in _decorators(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = [line for line in node.body if not _is_watch(line)]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("edit", "otherwise"):
            node.keywords = [each for each in node.keywords if each.arg not in ("fixed", "when")]
    while orphans := [
        node for node in tree.body if _defined_name(node) in used_before - _names(tree)
    ]:
        tree.body = [node for node in tree.body if node not in orphans]


def _drop_unused_imports(tree: ast.Module) -> None:
    """An `import a.b` stays, because it may be there for its effect."""
    used = _names(tree)
    for node in tree.body:
        if isinstance(node, _IMPORTS):
            node.names = [
                alias
                for alias in node.names
                if (alias.asname or alias.name) in used or "." in alias.name
            ]
    tree.body = [node for node in tree.body if not isinstance(node, _IMPORTS) or node.names]


def _is_watch(node: ast.stmt) -> bool:
    return ast.unparse(node).startswith("patch.watch(")


def _decorators(node: ast.stmt) -> list[str]:
    return [ast.unparse(each) for each in getattr(node, "decorator_list", [])]


def _defined_name(node: ast.stmt) -> str | None:
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        return node.name
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) != "patch":
        return ast.unparse(node.targets[0])
    return None


def _names(tree: ast.AST) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}
