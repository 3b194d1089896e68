"""What a change takes away: an attribute that is still read, or work that has only moved."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..names import tree_or_empty
from ..references import assigned_by
from .changes import Change
from .comparison import Comparison, scope_names, scopes_of, side_of
from .insertions import Unmet
from .variables import called_in

_MOST_USERS = 3  # files; a helper that more of them call gains callers in every release
_TELLING = 10  # characters; a shorter line, such as `else:`, stands everywhere


def former_readers(change: Change, comparison: Comparison) -> Iterator[Change]:
    """The changes by which the release does without them. Raises Unmet if a reader would stay."""
    text = comparison.installed.text(change.file)
    for name in sorted(_dropped_by(change, comparison.release.text(change.home))):
        use = re.compile(rf"\.{name}\b" if change.scope else rf"\b{name}\b")
        others = (each for file, each in comparison.installed.texts.items() if file != change.file)
        if any(name in each and use.search(each) for each in others):
            raise Unmet(f"it drops {name}, which other modules use")
        for number, line in enumerate(text.split("\n"), 1):
            if use.search(line.partition("#")[0]):
                if not (found := comparison.changes_at(change.file, number)):
                    raise Unmet(f"it drops {name}, which line {number} uses")
                yield from found


def other_half_of_a_move(change: Change, comparison: Comparison) -> list[Change]:
    """Deleting code that the release runs elsewhere would pass by losing what that code does.

    The result runs it in its new place. Raises Unmet if no change of the same file does.
    """
    if change.new or not change.functions:
        return []
    ours = comparison.installed.text(change.file)
    deleted = _telling_lines(side_of(ours).lines[change.splice.start : change.splice.end])
    before, after = (
        _scopes_with(deleted, text) for text in (ours, comparison.release.text(change.home))
    )
    found = []
    for scope in sorted(after - before | after & {change.scope}):
        if scope in scopes_of(ours):
            others = comparison.changes(change.file, scope)
            found += [each for each in others if deleted & _telling_lines(each.splice.new)]
        else:
            others = comparison.changes(change.file, change.scope)
            found += [each for each in others if scope.rpartition(".")[2] in called_in(each.new)]
    if not found and change.scope not in after and len(after) >= len(before) and after - before:
        raise Unmet(f"its lines have moved to {min(after - before)}")
    if not found:
        _refuse_a_moved_call(change, comparison)
    return found


def _telling_lines(lines: Iterable[str]) -> set[str]:
    stripped = (line.strip() for line in lines)
    return {line for line in stripped if len(line) >= _TELLING and not line.startswith("#")}


def _scopes_with(lines: set[str], text: str) -> set[str]:
    """Those that have more than half of these lines."""
    held = {
        (scope_names(text)[number], line)
        for number, line in enumerate(map(str.strip, side_of(text).lines), 1)
        if line in lines
    }
    counts = Counter(scope for scope, _ in held)
    return {scope for scope, count in counts.items() if 2 * count > len(lines)}


def _refuse_a_moved_call(change: Change, comparison: Comparison) -> None:
    assert change.functions
    for name in sorted(called_in(change.old) - called_in([change.functions[1]])):
        ours = [text for text in comparison.installed.texts.values() if f"{name}(" in text]
        if len(ours) <= _MOST_USERS and any(f"def {name}(" in text for text in ours):
            theirs = map(comparison.release.text, comparison.release.files_with(f"{name}("))
            if new := _callers_of(name, theirs) - _callers_of(name, ours):
                raise Unmet(f"the call of {name} has moved to {min(new)}")


def _callers_of(name: str, texts: Iterable[str]) -> set[str]:
    return {
        scope_names(text)[text.count("\n", 0, call.start()) + 1]
        for text in texts
        for call in re.finditer(rf"(?<!def )\b{name}\(", text)
    }


def _dropped_by(change: Change, their_text: str) -> set[str]:
    if not change.functions:
        old, new = (
            {name for node in side if isinstance(node, ast.stmt) for name in assigned_by(node)}
            for side in (change.old, change.new)
        )
        return old - new
    # An attribute that the release still sets has only moved, to code that the change leads to.
    gone = _own_attributes(change.old) - _own_attributes(change.new)
    return gone and gone - _attributes_in(their_text)


@functools.lru_cache(32)
def _attributes_in(text: str) -> set[str]:
    return _own_attributes([tree_or_empty(text)])


def _own_attributes(tops: list[Any]) -> set[str]:
    return {
        node.attr
        for top in tops
        for node in ast.walk(top)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", "") == "self"
    }
