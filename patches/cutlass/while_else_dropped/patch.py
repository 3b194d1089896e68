"""The `else` block of a run-time `while` loop is silently left out of the compiled function.

The preprocessor rewrites the loop's condition and body and never looks at its `else` block.

The patch compiles the block as the statements that follow the loop. That is what it means in
Python, because a run-time loop cannot `break`. `while const_expr(...)` is left alone.

From 4.6.0 the DSL refuses the construct with an error, and the patch does not apply.
"""

from __future__ import annotations

import ast

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=[">=4.2,<4.6", "==4.6.0.dev0"],
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def ignores_the_block(module: ModuleType) -> bool:
    return patch.finds(
        module, "DSLPreprocessor.visit_While", faulty="create_while_function", fixed="orelse"
    )


@patch.after("cutlass.base_dsl.ast_preprocessor")
def fix(module: ModuleType) -> None:
    @patch.wrap(module.DSLPreprocessor, "visit_While")
    def visit_while(original: Callable[..., Any], self: Any, node: ast.While) -> Any:
        if not node.orelse or self.is_node_constexpr(node):
            return original(self, node)
        # The preprocessor hoists helper definitions into the statement that it is visiting.
        holder = ast.If(test=ast.Constant(True), body=node.orelse, orelse=[])
        node.orelse = []
        loop = original(self, node)
        self.generic_visit(holder)
        return [*loop, *holder.body]

    patch.watch(module.DSLPreprocessor, "visit_While", when=has_a_block_to_lose)


def has_a_block_to_lose(self: Any, node: ast.While) -> bool:
    return bool(node.orelse) and not self.is_node_constexpr(node)
