"""How much one change looks like a fix of what the command does."""

from __future__ import annotations

import ast
import math
import re
from typing import Any

from .changes import Change
from .ranking import Vocabulary, parts_of

COSMETIC = 0.04  # the weight of a change in which only names or messages differ


def change_weight(change: Change, words: Vocabulary, old_lines: list[str]) -> float:
    """About 1 for an ordinary change of behaviour."""
    shapes = [[_shape(node) for node in side] for side in (change.old, change.new)]
    if shapes[0] == shapes[1]:
        return COSMETIC
    old_text = "\n".join(old_lines[change.splice.start : change.splice.end])
    new_text = "\n".join(change.splice.new)
    differing = set(re.findall(r"\w{3,}", new_text)) ^ set(re.findall(r"\w{3,}", old_text))
    hits = 2 * sum(map(words.rarity, {word.strip("_") for word in differing} & words.names))
    parts = {part for word in differing for part in parts_of(word) if len(part) > 3}
    hits += 0.6 * sum(map(words.rarity, parts & words.parts))
    # A change of `if seed:` has no new word, and yet it is about the seed.
    shared = set(re.findall(r"\w{3,}", new_text)) & set(re.findall(r"\w{3,}", old_text))
    hits += sum(max(words.rarity(word), 0.5) for word in shared & words.blamed) * (change.size <= 6)
    weight = 1 + min(hits, 4) / math.sqrt(1 + change.size / 8)
    if not change.old and all(map(_only_complains, change.new)):
        weight *= 0.15
    return weight * (0.3 if change.kind in ("decorators", "signature") else 1)


def _shape(node: Any) -> object:
    """Like `key_of`, but blind to the module of a name, and to the text of a message."""
    if isinstance(node, list):
        return [*map(_shape, node)]
    if isinstance(node, ast.Attribute) and not isinstance(node.value, (ast.Call, ast.Subscript)):
        return (
            node.attr.strip("_") if getattr(node.value, "id", "") != "self" else ("self", node.attr)
        )
    if isinstance(node, ast.Name):
        return node.id.strip("_")
    if isinstance(node, ast.JoinedStr) or (isinstance(node, str) and " " in node.strip()):
        return "text"
    if isinstance(node, ast.Constant):
        return _shape(node.value) if isinstance(node.value, str) else repr(node.value)
    if not isinstance(node, ast.AST):
        return node
    return type(node), [
        _shape(v) for name, v in ast.iter_fields(node) if name not in ("annotation", "returns")
    ]


def _only_complains(node: Any) -> bool:
    if isinstance(node, ast.If):
        return not node.orelse and all(map(_only_complains, node.body))
    is_a_note = isinstance(node, ast.Expr) and re.match(
        r"[\w.]*(warn|log|check)", ast.unparse(node)
    )
    return bool(is_a_note) or isinstance(
        node, (ast.Raise, ast.Assert, ast.Import, ast.ImportFrom, ast.Delete)
    )
