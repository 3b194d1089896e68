"""The lines of each function and class in a module's source, and of its docstrings."""

from __future__ import annotations

from .._base import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

# By qualified name, the first and last line of each definition. An overload has several.
Scopes = dict[str, list[tuple[int, int]]]
DOCSTRINGS = "<docstrings>"


def scopes_of(text: str) -> Scopes:
    return cache.remembered(lambda: _parse(text), "scopes", text)


def quietly(compile_: Callable[[], Result]) -> Result:
    """The library's own `.pyc` would show no SyntaxWarning, and -W error would make one fatal."""
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile_()


def _parse(text: str) -> Scopes:
    import ast

    scopes: Scopes = {DOCSTRINGS: []}

    def visit(node: ast.AST, prefix: str) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                first = min(each.lineno for each in (child, *child.decorator_list))
                scopes.setdefault(prefix + child.name, []).append((first, child.end_lineno or 0))
                visit(child, f"{prefix}{child.name}.")
            elif isinstance(child, ast.Expr):
                is_text = isinstance(getattr(child.value, "value", None), str)
                if is_text and child.lineno != getattr(node, "lineno", 0):
                    scopes[DOCSTRINGS].append((child.lineno, child.end_lineno or 0))
            elif not isinstance(child, ast.expr):
                visit(child, prefix)

    visit(quietly(lambda: ast.parse(text)), "")
    return scopes
