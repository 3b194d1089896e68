"""Compiled hand-written attention is fused whatever axes it permutes or normalises.

Inductor's attention patterns match any permutation where they mean a swap of the last two axes, and
any axis of the softmax. Keys that are permuted straight to (batch, head, dim, time), or a softmax
over the queries as in slot attention, silently give another function's output.

The patch refuses a match whose axes are not those that the fused operator assumes.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import attention_matches

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.15",
    upstream="https://github.com/pytorch/pytorch/issues/195320",
)

HEADS_FIRST = [0, 2, 1, 3]


def permutations_before(node: Any, match: Any) -> list[list[int]]:
    """Those between an input of the match and this operand, first to last."""
    found: list[list[int]] = []
    while node in match.nodes and str(node.target) != "aten.bmm.default":
        if str(node.target) == "aten.permute.default":
            found.insert(0, [axis % len(node.args[1]) for axis in node.args[1]])
        node = node.args[0]
    return found


def is_transposition(axes: list[int]) -> bool:
    last = len(axes) - 1
    return axes == [*range(last - 1), last, last - 1]


def has_other_axes(match: Any) -> bool:
    for node in attention_matches.nodes_of(match, "aten.amax.default"):
        if list(node.args[1]) not in ([-1], [node.meta["val"].ndim - 1]):
            return True
    products = attention_matches.nodes_of(match, "aten.bmm.default")
    if len(products) < 2:
        return False
    # In a training graph the products of the backward follow these two.
    query, key = (permutations_before(operand, match) for operand in products[0].args)
    value = permutations_before(products[1].args[1], match)
    if key and not is_transposition(key.pop()):
        return True
    return any(axes != HEADS_FIRST for axes in (*query, *key, *value))


@patch.probe
def matches_any_axes(module: ModuleType) -> bool:
    return attention_matches.has_wildcards(patch)


@patch.after(attention_matches.PATTERNS)
def refuse_other_axes(module: ModuleType) -> None:
    attention_matches.refuse(patch, module, has_other_axes)
