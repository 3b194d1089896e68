"""What a patch's file says, read from its syntax tree without running it."""

from __future__ import annotations

import ast
import marshal
import re
from typing import Any

from .._edit.source import UNPARSABLE, compile_quietly


def _parse(text: bytes) -> ast.Module:
    try:
        return compile_quietly(text, "patch.py", ast.PyCF_ONLY_AST)  # type: ignore[no-any-return]
    except UNPARSABLE:
        return ast.Module([], [])


def literals_of(text: bytes) -> dict[str, Any] | None:
    """The arguments of `Patch(...)`, with `has_probe`. None unless they are all literals."""
    tree = _parse(text)
    calls = [
        statement.value
        for statement in tree.body
        if isinstance(statement, (ast.Assign, ast.AnnAssign))
        and isinstance(statement.value, ast.Call)
        and "Patch" in (getattr(statement.value.func, field, "") for field in ("id", "attr"))
    ]
    try:
        (call,) = calls
        literals = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        marshal.dumps(literals)
    except (ValueError, TypeError):
        return None
    return None if call.args else literals | {"has_probe": _may_probe(tree)}


def _may_probe(tree: ast.Module) -> bool:
    """Whether it has a probe, an edit or a diff, or hands the patch to a helper."""
    for statement in tree.body:
        decorators = getattr(statement, "decorator_list", [])
        is_hook = any(_method_of(getattr(each, "func", None)) for each in decorators)
        for node in _nodes(decorators if is_hook else [statement]):
            if _method_of(node) in ("probe", "edit", "diff") or _gets_the_patch(node):
                return True
    return False


def _nodes(tops: list[Any]) -> list[ast.AST]:
    """`ast.walk` imports a module on each call, and so fails under a mocked `__import__`."""
    nodes = list(tops)
    for node in nodes:
        nodes += ast.iter_child_nodes(node)
    return nodes


def _method_of(node: ast.AST | None) -> str | None:
    is_ours = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "patch"
    return node.attr if is_ours else None  # type: ignore[union-attr]


def _gets_the_patch(node: ast.AST) -> bool:
    words = (
        [*node.args, *(each.value for each in node.keywords)] if isinstance(node, ast.Call) else []
    )
    return any(getattr(word, "id", "") == "patch" for word in words)


def docstring(text: bytes) -> str:
    return ast.get_docstring(_parse(text)) or ""


def title(text: bytes) -> str:
    return " ".join(docstring(text).partition("\n\n")[0].split())


def diffs(text: bytes) -> list[tuple[str, int]]:
    """The file name and the order of each `patch.diff(...)` of literals."""
    found = []
    for call in _calls(text):
        if _method_of(call.func) == "diff":
            words = {each.arg: getattr(each.value, "value", None) for each in call.keywords}
            name = getattr(call.args[0], "value", None) if call.args else words.get("file_name")
            order = words.get("order", 0)
            found += [(name, order)] if isinstance(name, str) and isinstance(order, int) else []
    return found


def hooks(text: bytes) -> list[str]:
    return [
        f"{method} {' or '.join(map(_text, call.args))}"
        for call in _calls(text)
        if (method := _method_of(call.func)) in ("after", "after_file", "around")
    ]


def changes(text: bytes) -> list[str]:
    """The attributes and table entries that the file changes, in its own words."""
    found = []
    for call in _calls(text):
        method = _method_of(call.func) if len(call.args) >= 2 else None
        if method == "set_item":
            found.append(f"sets {_text(call.args[0])}[{ast.unparse(call.args[1])}]")
        elif method in ("set", "wrap"):
            found.append(f"{method}s {_text(call.args[0])}.{_text(call.args[1])}")
        elif _gets_the_patch(call):
            found.append(f"through {ast.unparse(call)}")
    return list(dict.fromkeys(found))


def _calls(text: bytes) -> list[ast.Call]:
    """All but those of the probe, in order."""
    calls = [
        node
        for statement in _parse(text).body
        if "probe" not in map(_method_of, getattr(statement, "decorator_list", ()))
        for node in ast.walk(statement)
        if isinstance(node, ast.Call)
    ]
    return sorted(calls, key=lambda call: call.lineno)


def _text(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def made_for(text: bytes, library: str) -> str | None:
    """The release that `add`, `edit`, `fix` or `backport` named in the patch's story."""
    found = re.findall(rf"\b(?:for|on)\s+{library}\s+(\d[\w.+!]*\w|\d)", docstring(text))
    return found[-1] if found else None
