"""What a change takes away: an attribute or a constant that installed code still reads."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from typing import Any

from ..names import tree_or_empty
from ..references import assigned_by
from .changes import Change
from .comparison import Comparison, scope_names
from .insertions import Unmet


def former_readers(change: Change, comparison: Comparison) -> Iterator[Change]:
    """The changes by which the release does without them. Raises Unmet if a reader would stay."""
    text = comparison.installed.text(change.file)
    for name in sorted(_dropped_by(change, comparison.release.text(change.home))):
        use = re.compile(rf"\.{name}\b" if change.scope else rf"\b{name}\b")
        others = (each for file, each in comparison.installed.texts.items() if file != change.file)
        if any(name in each and use.search(each) for each in others):
            raise Unmet(f"it drops {name}, which other modules use")
        for index, line in enumerate(text.split("\n")):
            if use.search(line.partition("#")[0]):
                changes = comparison.changes(change.file, scope_names(text)[index + 1])
                found = [each for each in changes if each.splice.start <= index < each.splice.end]
                if not found:
                    raise Unmet(f"it drops {name}, which line {index + 1} uses")
                yield from found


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
