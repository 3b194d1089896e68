"""Where a release keeps what an installed function has: its body, and the modules that it names."""

from __future__ import annotations

import ast
import functools
import re
from typing import Any

from ..names import Library, bindings_of, tree_or_empty
from ..references import parameter_names
from .changes import FUNCTIONS, Side, is_inert, overlap, words_of

Scopes = dict[str, list[Any]]


def is_abstract(node: Any) -> bool:
    if not isinstance(node, FUNCTIONS):
        return False
    body = "".join(ast.unparse(each) for each in node.body if not is_inert(each))
    return (
        body in ("", "...")
        or body.startswith("raise NotImplementedError")
        or any(ast.unparse(each).endswith("abstractmethod") for each in node.decorator_list)
    )


def handed_down(method: Any, ours: Side, scope: str, scopes: Scopes, theirs: Side) -> str:
    """The likest override of a method whose body the release has moved to a subclass, if any."""
    owner = scope.rpartition(".")[0]
    shared = {
        override: (words_of(method, ours) & words_of(scopes[override][0], theirs)).total()
        for name, (node, *_) in scopes.items()
        if owner in map(ast.unparse, getattr(node, "bases", ()))
        if (override := f"{name}.{method.name}") in scopes
    }
    return max(shared, key=shared.__getitem__, default="")


def delegate_of(
    old: Any, ours: Side, scope: str, scopes: Scopes, theirs: Side
) -> tuple[Any, set[str]] | None:
    """The new helper that has the body of `old`, where the release's function only calls it.

    With it come those of its parameters that mean nothing in `old`, or something else.
    """
    body = [each for each in scopes[scope][0].body if not is_inert(each)]
    call = getattr(body[0], "value", None) if len(body) == 1 else None
    if not (isinstance(old, FUNCTIONS) and isinstance(call, ast.Call)):
        return None
    receiver, _, name = ast.unparse(call.func).rpartition(".")
    owner = f"{scope.rpartition('.')[0]}." * bool(receiver)
    helper = scopes.get(owner + name, [None])[0] if receiver in ("", "self", "cls") else None
    if not isinstance(helper, FUNCTIONS) or any(f"def {name}(" in line for line in ours.lines):
        return None
    if overlap(ours.words_in(old.body), theirs.words_in(helper.body)) < 0.6:
        return None
    positional = [each.arg for each in (*helper.args.posonlyargs, *helper.args.args)]
    passed = [*zip(positional[bool(receiver) :], call.args, strict=False)]
    passed += [(each.arg, each.value) for each in call.keywords if each.arg]
    as_they_are = {receiver} | {name for name, value in passed if getattr(value, "id", "") == name}
    return helper, parameter_names(helper.args) - (as_they_are & parameter_names(old.args))


@functools.lru_cache(256)
def respelled(text: str, home: str, file: str, installed: Library) -> str:
    """The release's text, with a module under the name by which the installed file imports it.

    That is done only where the release's name means another module here, which lacks the member.
    """
    ours = bindings_of(tree_or_empty(installed.text(file)), file)
    aliases = {path: name for name, path in ours.items() if isinstance(path, str)}
    for name, path in bindings_of(tree_or_empty(text), home).items():
        if isinstance(ours.get(name), str) and ours[name] != path and path in aliases:
            only_there = _members(path, installed) - _members(ours[name], installed)
            if members := "|".join(sorted(filter(str.isidentifier, only_there))):
                text = re.sub(rf"""(?<![\w.'"]){name}(?=\.({members})\b)""", aliases[path], text)
    return text


def _members(module: str, installed: Library) -> set[str]:
    file = installed.draft.name_of(module)
    return set(bindings_of(tree_or_empty(installed.text(file)), file)) if file else set()
