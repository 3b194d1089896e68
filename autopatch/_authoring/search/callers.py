"""Keeping calls and definitions in step when a signature changes, also in code that never ran."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from ..._edit.source import module_of
from ..names import bindings_of, tree_or_empty
from .changes import FUNCTIONS, Change
from .comparison import Comparison, scopes_of
from .variables import read_in

_MOST_FILES = 40
_OWN = ("self", "cls", "super()")


class Incompatible(Exception):
    """A change would break a caller that cannot be changed with it."""


def carried_by(change: Change, comparison: Comparison) -> Iterator[Change]:
    """The callers that must change with a signature, or with the length of a returned tuple."""
    assert change.functions
    definition = change.definition or change.functions[0]
    is_nested = definition is not change.functions[0]
    if change.kind == "signature" and not _accepts_all(change.old[0], change.new[0]):
        fits = [
            _Signature(each[0], change.scope, definition, is_nested)
            for each in (change.old, change.new)
        ]
    elif _tuple_lengths(change.old) and _tuple_lengths(change.new) - _tuple_lengths(change.old):
        fits = None
        own = comparison.changes(change.file, change.scope)
        yield from (each for each in own if _tuple_lengths(each.new))
    else:
        return
    name = _called_as(change.scope, definition)
    if not is_nested and _is_public(change, name, comparison):
        raise Incompatible(f"it changes how the public {change.scope} is called")
    files = [change.file] if is_nested else comparison.installed.files_with({name})
    if len(files) > _MOST_FILES:
        raise Incompatible(f"{change.scope} has too many callers to check")
    for file in files:
        text = comparison.installed.text(file)
        if file != change.file and re.search(rf"(?m)^def {name}\(", text):
            continue  # That file has a function of its own by this name.
        for node in ast.walk(tree_or_empty(text)):
            if isinstance(node, (ast.Name, ast.Attribute)) and _name_of(node) == name:
                yield from comparison.changes_at(file, node.lineno)
            if isinstance(node, ast.Call) and _name_of(node.func) == name and fits:
                before, after = (each.bind(node) for each in fits)
                if (
                    before is not None
                    and not _is_alike(before, after, *fits)
                    and not comparison.changes_at(file, node.lineno)
                ):
                    raise Incompatible(f"{file}:{node.lineno} calls {name} in the old way")


def needed_by(call: ast.Call, change: Change, comparison: Comparison) -> Iterator[Change]:
    """The new signatures that a new call relies on: of its callee, and of overriding methods."""
    name, installed = _name_of(call.func), comparison.installed
    shapes = {
        _shape(node) for top in change.old for node in ast.walk(top) if isinstance(node, ast.Call)
    }
    if not name or _shape(call) in shapes:
        return
    bound = _imported_path(call.func, change, comparison)
    if bound and not bound.startswith(f"{installed.draft.library}."):
        return
    _, node, home = installed.resolve(bound) if bound else (None, None, "")
    is_method = isinstance(call.func, ast.Attribute) and not bound
    receiver = ast.unparse(call.func).rpartition(".")[0]
    if is_method and not (call.keywords or receiver in _OWN or re.match("_[a-z]", name)):
        return
    is_anywhere = is_method and not name.startswith("__")
    files = [home] if node else installed.files_defining(name) if is_anywhere else [change.file]
    callees = [
        (file, scope, old)
        for file in (files if len(files) <= _MOST_FILES else [change.file])
        for scope, (old, *_) in scopes_of(installed.text(file)).items()
        if isinstance(old, FUNCTIONS) and _called_as(scope, old) == (node.name if node else name)
        if is_method == ("." in scope and old.name != "__init__")
    ]
    misfits = [
        (f, scope, old)
        for f, scope, old in callees
        if _Signature(old.args, scope, old).bind(call) is None
    ]
    # An object of unknown class is taken to be of one whose method already fits.
    if is_method and receiver not in _OWN and misfits != callees:
        return
    for file, scope, old in misfits:
        changes = list(_signature_for(call, comparison.changes(file, scope), old))
        yield from changes
        yield from _readers_of_what_they_store(changes, comparison)


def _signature_for(call: ast.Call, changes: list[Change], old: Any) -> Iterator[Change]:
    """A function's new signature, if the call fits it, and the changes that use what it passes."""
    for each in changes:
        if each.kind == "signature" and each.definition.lineno == old.lineno:
            if (passed := _Signature(each.new[0], each.scope, old).bind(call)) is None:
                return
            added = set(passed) - _Signature(old.args, each.scope, old).keywords
            yield each
            # Without these, the argument would be accepted and ignored.
            yield from (other for other in changes if added & read_in(other.new))


def _readers_of_what_they_store(changes: list[Change], comparison: Comparison) -> Iterator[Change]:
    """A constructor keeps a new argument in an attribute, for its class's other methods."""
    for change in (each for each in changes if "." in each.scope):
        text, owner = comparison.installed.text(change.file), change.scope.rpartition(".")[0]
        stored = re.findall(r"\bself(\.\w+) *=(?!=)", "\n".join(change.splice.new))
        for name in (each for each in stored if each not in text):
            methods = [each for each in scopes_of(text) if each.startswith(f"{owner}.")]
            found = (each for scope in methods for each in comparison.changes(change.file, scope))
            yield from (each for each in found if any(name in line for line in each.splice.new))


def _imported_path(function: ast.expr, change: Change, comparison: Comparison) -> str | None:
    root, *rest = ast.unparse(function).split(".")
    for file, side in ((change.file, comparison.installed), (change.home, comparison.release)):
        bound = bindings_of(tree_or_empty(side.text(file)), file).get(root)
        if bound and all(map(str.isidentifier, rest)):
            return ".".join(
                [bound if isinstance(bound, str) else f"{module_of(file)}.{root}", *rest]
            )
    return None


class _Signature:
    def __init__(
        self, arguments: ast.arguments, scope: str, definition: Any, is_nested: bool = False
    ) -> None:
        is_static = "staticmethod" in map(ast.unparse, getattr(definition, "decorator_list", ()))
        skipped = "." in scope and not (is_static or is_nested)
        positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
        defaults = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        self.arguments, self.positional = arguments, positional[skipped:]
        self.keywords = {*self.positional, *(each.arg for each in arguments.kwonlyargs)}
        self.required = {*positional[skipped : len(positional) - len(arguments.defaults)]}
        self.required |= {each.arg for each, default in defaults if default is None}

    def bind(self, call: ast.Call) -> list[str] | None:
        """The parameter that each argument goes to, or None if the call does not fit."""
        given = [each.arg for each in call.keywords]
        is_open = None in given or any(isinstance(each, ast.Starred) for each in call.args)
        names = self.positional[: len(call.args)] + [name for name in given if name]
        if len(call.args) > len(self.positional) + is_open and not self.arguments.vararg:
            return None
        if not (self.keywords.issuperset(names) or self.arguments.kwarg):
            return None
        return names if is_open or self.required.issubset(names) else None


def _is_alike(before: list[str], after: list[str] | None, old: _Signature, new: _Signature) -> bool:
    """A parameter may be renamed, but no argument may go to what was another parameter."""
    return after is not None and all(
        a == b or (a not in new.keywords and b not in old.keywords)
        for a, b in zip(before, after, strict=False)
    )


def _accepts_all(old: ast.arguments, new: ast.arguments) -> bool:
    """Whether every call that fits the old parameters means the same with the new ones."""
    before, after = (_Signature(each, "", None) for each in (old, new))
    return bool(
        after.positional[: len(before.positional)] == before.positional
        and (len(after.positional) == len(before.positional) or not old.vararg)
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and before.keywords <= after.keywords
        and after.required <= before.required
        and (new.vararg or not old.vararg)
        and (new.kwarg or not old.kwarg)
    )


def _is_public(change: Change, name: str, comparison: Comparison) -> bool:
    """Whether programs may call it, whose calls nothing here can change."""
    parts = change.scope.removesuffix(".__init__").removesuffix(".__call__").split(".")
    if any(part.startswith("_") for part in parts):
        return False
    exported = re.compile(rf"(?m)(?:import |^ +|, ){parts[0]}(?: as \w+)?(?:,|$)")
    files = [
        each
        for each in comparison.installed.files_with({parts[0]})
        if not re.search("/_[a-z]", each)
    ]
    return change.file in files or any(
        exported.search(comparison.installed.text(each)) for each in files
    )


def _tuple_lengths(nodes: list[Any]) -> set[int]:
    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    return {len(each.elts) for each in returned if isinstance(each, ast.Tuple)}


def _called_as(scope: str, definition: Any) -> str:
    return (
        scope.split(".")[-2]
        if definition.name == "__init__" and "." in scope
        else str(definition.name)
    )


def _name_of(node: ast.AST) -> str:
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def _shape(call: ast.Call) -> object:
    return _name_of(call.func), len(call.args), frozenset(each.arg for each in call.keywords)
