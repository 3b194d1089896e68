"""What a module takes from elsewhere: imports, attributes, and keyword arguments."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Mapping
from importlib.util import resolve_name
from typing import NamedTuple

from .._edit.source import DEFINITIONS, module_of, statements_in

_CAUGHT = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}
_LEAVES = (ast.Name, ast.Constant)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Reference(NamedTuple):
    """`path` is a dotted name from the top of a library, or an attribute of the class `owner`.

    With a `keyword`, it is called with that argument. `owner` is "?" for an object of unknown type.
    """

    path: str
    owner: str = ""
    keyword: str = ""


def imported_names(node: ast.AST, file: str) -> dict[str, str]:
    """For an import statement of this file, the dotted name behind each name that it binds."""
    if isinstance(node, ast.Import):
        tops = [(each, each.name.partition(".")[0]) for each in node.names]
        return {each.asname or top: each.name if each.asname else top for each, top in tops}
    if not isinstance(node, ast.ImportFrom):
        return {}
    try:
        package = file.rpartition("/")[0].replace("/", ".")
        module = resolve_name("." * node.level + (node.module or ""), package)
    except ImportError:
        return {}
    return {each.asname or each.name: f"{module}.{each.name}" for each in node.names}


def references_in(tree: ast.Module, file: str) -> set[Reference]:
    """Those that the module is prepared to miss, by `try` or TYPE_CHECKING, are left out."""
    found: set[Reference] = set()
    defers_annotations = any(getattr(node, "module", "") == "__future__" for node in tree.body)
    names: Mapping[str, str]
    defined = {
        getattr(node, "name", ""): f"{module_of(file)}.{getattr(node, 'name', '')}"
        for node in tree.body
    }
    names = defined | _scope_of(tree, file)

    def path_of(node: ast.AST, names: Mapping[str, str], owner: str) -> Reference | None:
        if isinstance(node, ast.Name):
            return Reference(names[node.id]) if names.get(node.id) else None
        if not isinstance(node, ast.Attribute):
            return None
        if owner and getattr(node.value, "id", "") in ("self", "cls"):
            return Reference(node.attr, owner)
        inner = path_of(node.value, names, owner)
        is_dotted = inner and not inner.owner
        return (
            Reference(f"{inner.path}.{node.attr}")
            if inner and is_dotted
            else Reference(node.attr, "?")
        )

    pending: list[tuple[ast.AST, Mapping[str, str], str]] = [(tree, names, "")]
    while pending:
        node, names, owner = pending.pop()
        skipped: list[object] = []
        if isinstance(node, ast.Import):
            found.update(Reference(each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.update(
                Reference(p.removesuffix(".*")) for p in imported_names(node, file).values()
            )
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            found.update(filter(None, [path_of(node, names, owner)]))
        elif isinstance(node, ast.Call) and (callee := path_of(node.func, names, owner)):
            found.update(callee._replace(keyword=each.arg) for each in node.keywords if each.arg)
        elif isinstance(node, ast.ClassDef):
            owner = f"{module_of(file)}.{node.name}" if node in tree.body else "?"
        elif comprehensions := getattr(node, "generators", None):
            bound = {name: "" for each in comprehensions for name in assigned_by(each)}
            names = ChainMap(bound, names)  # type: ignore[arg-type]
        elif isinstance(node, _FUNCTIONS):
            names = ChainMap(_scope_of(node, file), names)  # type: ignore[arg-type]
        elif (isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")) or (
            isinstance(node, ast.Try) and any(map(_catches_a_missing_name, node.handlers))
        ):
            skipped += node.body
        if defers_annotations:
            skipped += [getattr(node, "annotation", None), getattr(node, "returns", None)]
        for child in _children(node):
            if child not in skipped:
                pending.append((child, names, owner))
    return found


def _children(node: ast.AST) -> list[ast.AST]:
    """Without the leaves, which are most of a tree and refer to nothing by themselves."""
    found = []
    for value in vars(node).values():
        for each in value if type(value) is list else (value,):
            if isinstance(each, ast.AST) and each._fields and type(each) not in _LEAVES:
                found.append(each)
    return found


def _scope_of(scope: ast.AST, file: str) -> dict[str, str]:
    """The imports of a module or a function. A name that is also assigned gets an empty string."""
    imported: dict[str, str] = {}
    parameters = ast.walk(scope.args) if isinstance(scope, _FUNCTIONS) else ()
    assigned = {each.arg: "" for each in parameters if isinstance(each, ast.arg)}
    statements = [] if isinstance(scope, ast.Lambda) else list(statements_in(scope))
    for node in statements:
        if not isinstance(node, DEFINITIONS):
            statements += statements_in(node)
            imported |= imported_names(node, file)
            assigned |= dict.fromkeys(assigned_by(node), "")
    return imported | assigned


def parameter_names(arguments: ast.arguments) -> set[str]:
    return {each.arg for each in ast.walk(arguments) if isinstance(each, ast.arg)}


def assigned_by(node: ast.stmt) -> list[str]:
    """The variables that the statement itself binds, apart from the blocks below it."""
    targets = [*getattr(node, "targets", ()), getattr(node, "target", None)]
    targets += [item.optional_vars for item in getattr(node, "items", ())]
    for target in targets:
        targets += getattr(
            target, "elts", [target.value] if isinstance(target, ast.Starred) else ()
        )
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _catches_a_missing_name(handler: ast.ExceptHandler) -> bool:
    caught = {getattr(node, "id", "") for node in ast.walk(handler.type or ast.Name("Exception"))}
    return not caught.isdisjoint(_CAUGHT) and not isinstance(handler.body[-1], ast.Raise)
