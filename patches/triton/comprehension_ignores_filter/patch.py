"""The `if` clause of a list comprehension in a kernel is ignored, and every item is kept.

The compiler never looks at the clause. The interpreter does, so a kernel passes its tests there.

The patch applies a filter that is known at compile time, and refuses one that is not.

It was found by comparing the compiler with a later release's.
"""

from __future__ import annotations

import ast
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=3.5,<3.9")


def passes(generator: Any, clause: ast.comprehension) -> bool:
    from triton.language import tensor

    for condition in clause.ifs:
        value = generator.visit(condition)
        if isinstance(value, tensor):
            raise TypeError("the filter of a comprehension must be known at compile time")
        if not value:
            return False
    return True


def is_filtered_out(self: Any, comp: ast.comprehension) -> bool:
    try:
        return not passes(self, comp)
    except TypeError:
        return True


patch.edit(
    "triton.compiler.code_generator",
    "results.append(self.visit(node.elt))",
    "results += [self.visit(node.elt)] if _passes_filters(self, comp) else []",
    within="CodeGenerator.visit_ListComp",
    fixed="comp.ifs",
    names={"_passes_filters": passes},
    when=is_filtered_out,
)
