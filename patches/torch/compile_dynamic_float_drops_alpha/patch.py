"""From the second value of a float argument on, compiled code drops the `alpha` of an addition.

Once a float has changed, the compiler passes it as a tensor, and rebuilds each operation that uses
it without the keyword arguments. `torch.add(x, number, alpha=2)` then adds the number once. It was
found by comparing the compiler of 2.13 with that of 2.14.

The patch hands the keyword arguments on. Where `alpha` is a changing float too, it leaves the
operation as it is, which is then compiled for each value.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.6,<2.14",
)

MODULE = "torch.fx.passes._tensorify_python_scalars"
FIXED = "replacement_op(*args, **"


def has_constant_options(node: Any) -> bool:
    return not any(hasattr(value, "meta") for value in node.kwargs.values())


patch.edit(
    MODULE,
    "if transform:",
    "if transform and _has_constant_options(node):",
    fixed=FIXED,
    names={"_has_constant_options": has_constant_options},
    when=lambda node, transform: transform and node.kwargs not in ({}, {"alpha": 1}),
)
patch.edit(
    MODULE, "replacement_op(*args)", "replacement_op(*args, **dict(node.kwargs))", fixed=FIXED
)
