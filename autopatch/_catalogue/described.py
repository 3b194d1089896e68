"""A patch's story and what it touches, for people. Its file is read, and not run."""

from __future__ import annotations

import ast

from .entries import Entry


def _parse(entry: Entry) -> ast.Module | None:
    try:
        return ast.parse(entry.text, entry.file)
    except (SyntaxError, ValueError, RecursionError):
        return None


def docstring(entry: Entry) -> str:
    tree = _parse(entry)
    return (tree and ast.get_docstring(tree)) or ""


def title(entry: Entry) -> str:
    return " ".join(docstring(entry).partition("\n\n")[0].split())


def hooks(entry: Entry) -> list[str]:
    return [
        f"{method} {' or '.join(map(_text, call.args))}"
        for method, call in _calls(entry, ("after", "after_file", "around"))
    ]


def changes(entry: Entry) -> list[str]:
    """The attributes and table entries that the file changes, in its own words."""
    found = [
        f"sets {_text(call.args[0])}[{ast.unparse(call.args[1])}]"
        if method == "set_item"
        else f"{method}s {_text(call.args[0])}.{_text(call.args[1])}"
        for method, call in _calls(entry, ("set", "set_item", "wrap"))
        if len(call.args) >= 2
    ]
    # A shared helper makes its changes for the patch that it is handed.
    found += [
        f"through {ast.unparse(call)}"
        for call in _calls_outside_probe(entry)
        if call.args and _text(call.args[0]) == "patch"
    ]
    return list(dict.fromkeys(found))


def _calls(entry: Entry, methods: tuple[str, ...]) -> list[tuple[str, ast.Call]]:
    return [
        (call.func.attr, call)
        for call in _calls_outside_probe(entry)
        if isinstance(call.func, ast.Attribute)
        and call.func.attr in methods
        and ast.unparse(call.func.value) == "patch"
    ]


def _calls_outside_probe(entry: Entry) -> list[ast.Call]:
    tree = _parse(entry)
    calls = [
        node
        for statement in (tree.body if tree else ())
        if "patch.probe" not in map(ast.unparse, getattr(statement, "decorator_list", ()))
        for node in ast.walk(statement)
        if isinstance(node, ast.Call)
    ]
    return sorted(calls, key=lambda call: call.lineno)


def _text(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
