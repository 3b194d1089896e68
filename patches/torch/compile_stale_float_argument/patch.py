"""From the third value of a float argument on, compiled code can silently use the second.

When one use of the float becomes a tensor and another cannot, such as a bound of `clamp` or the
`eps` of a norm, its value is baked into the graph after dynamo has finished. Dynamo's graph, which
is the key of the AOTAutograd cache, is the same for every value, so each recompile gets the old
code back.

The patch has dynamo trace again with the value as a constant whenever it was pinned like this. Such
a function was recompiled for each value before too. Other floats stay dynamic.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.7",
    upstream="https://github.com/pytorch/pytorch/issues/194976",
)


def is_pinned(shape_env: Any, symbol: Any) -> bool:
    """Whether the graph holds for one value of this float only."""
    return getattr(shape_env.replacements.get(symbol), "is_number", False) or any(
        guard.expr.is_Equality and symbol in guard.expr.free_symbols for guard in shape_env.guards
    )


def hides_a_pinned_float(shape_env: Any, tensorified_symbols: Any) -> bool:
    return any(symbol.is_Symbol and is_pinned(shape_env, symbol) for symbol in tensorified_symbols)


patch.edit(
    "torch.fx.passes._tensorify_python_scalars",
    "and k not in tensorified_symbols",
    "and (k not in tensorified_symbols or _is_pinned(shape_env, k))",
    names={"_is_pinned": is_pinned},
    when=hides_a_pinned_float,
)
