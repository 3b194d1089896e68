"""Which names a piece of code binds and reads, and which changes of a function that ties."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator
from typing import Any

from .changes import Change
from .comparison import Comparison


def tied_to(change: Change, comparison: Comparison) -> Iterator[Change]:
    """The changes of the same function that bind what it reads, or read what it unbinds."""
    assert change.functions
    old, new = change.functions
    others = [e for e in comparison.changes(change.file, change.scope) if e is not change]
    had, has = bound_in([old], inside=True), bound_in([new], inside=True)
    fresh = (read_in(change.new) & has) - had - bound_in(change.new)
    fresh |= _rebound_before_use(change) - had
    first = {name: min(lines) for name, lines in _binding_lines(old).items()}
    lost = {
        name
        for name in bound_in(change.old) - bound_in(change.new)
        if change.splice.start < first.get(name, 0) <= change.splice.end
    }
    rebound = (bound_in(change.new) & had) - read_in(change.new)
    for other in others:
        is_below = other.splice.start >= change.splice.end
        if (
            bound_in(other.new) & (fresh | lost)
            or read_in(other.old) & (lost - has)
            or (is_below and _takes_as_another_kind(other, rebound))
        ):
            yield other
        elif {change.kind, other.kind} == {"signature", "decorators"}:
            # A decorator may name parameters, as in `static_argnames`.
            strings = {
                getattr(node, "value", None)
                for node, _ in nodes_in([*change.new, *other.new])
                if isinstance(node, ast.Constant)
            }
            yield from [other] if strings & (has - had) else []


def _takes_as_another_kind(change: Change, names: set[str]) -> bool:
    """As `f(weights[i])` does after `f(weights)`. That line may lie in a branch that never ran."""
    old, new = (
        {
            (child.id, type(node), getattr(node, "attr", None))
            for node, _ in nodes_in(side)
            for child in ast.iter_child_nodes(node)
            if isinstance(child, ast.Name) and child.id in names and isinstance(child.ctx, ast.Load)
        }
        for side in (change.old, change.new)
    )
    return bool(
        {name for name, *_ in old - new}
        & {name for name, *_ in new - old} - {name for name, *_ in old & new}
    )


def nodes_in(tops: Iterable[Any], with_stores: bool = False) -> Iterator[tuple[Any, bool]]:
    """Each node, and whether it is part of an annotation. Names that are assigned are left out."""
    pending = [(each, False) for each in tops]
    for node, is_annotation in pending:
        if with_stores or not (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)):
            yield node, is_annotation
        notes = (getattr(node, "annotation", None), getattr(node, "returns", None))
        pending += [(each, is_annotation or each in notes) for each in ast.iter_child_nodes(node)]


def read_in(tops: Iterable[Any]) -> set[str]:
    nodes = [node for node, is_annotation in nodes_in(tops) if not is_annotation]
    targets = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    return {node.id for node in nodes + targets if isinstance(node, ast.Name)}


def called_in(tops: list[Any]) -> set[str]:
    calls = [node.func for top in tops for node in ast.walk(top) if isinstance(node, ast.Call)]
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in calls} - {""}


def _names_bound_by(node: Any) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id] * isinstance(node.ctx, ast.Store)
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    name = node.arg if isinstance(node, ast.arg) else getattr(node, "name", None)
    return [name] if isinstance(name, str) else []


@functools.lru_cache(512)
def _binding_lines(function: Any) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    shared = {
        name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names
    }
    for node in ast.walk(function):
        for name in _names_bound_by(node) if node is not function else ():
            if name not in shared:
                found.setdefault(name, []).append(getattr(node, "lineno", 0))
    return found


def bound_in(tops: list[Any], inside: bool = False) -> set[str]:
    if inside:
        return set(_binding_lines(tops[0]))
    return {name for top in tops for node in ast.walk(top) for name in _names_bound_by(node)}


def _rebound_before_use(change: Change) -> set[str]:
    """The variables that a change both reads and binds, and that the release binds above it."""
    assert change.functions
    first = min((getattr(node, "lineno", 0) for node in change.new), default=0)
    lines = _binding_lines(change.functions[1])
    return {
        name
        for name in read_in(change.new) & bound_in(change.new)
        if min(lines.get(name, [first])) < first
    }
