"""A conditional expression in a nested comprehension raises NameError for a loop variable.

The preprocessor moves the arms of `a if c else b` into functions outside the comprehension, and
passes them the loop variables. It knows only those of one comprehension, forgets them when an
inner one ends, and does not know them yet in an `if` clause or a later `for` clause.

The patch keeps track of the variables that are in scope at each point, as Python does, so a
conditional expression can use them in every part of a comprehension, at any depth.
"""

from __future__ import annotations

import ast

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.4,!=4.4.0.dev0",
    upstream="https://github.com/NVIDIA/cutlass/issues/3499",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def forgets_outer_variables(module: ModuleType) -> bool:
    if "generator_targets" not in patch.source(module, "DSLPreprocessor._visit_Comprehension"):
        raise CannotTell("comprehensions are visited in an unknown way")
    preprocessor = module.DSLPreprocessor
    visitor = preprocessor(["cutlass"])
    with visitor.get_session():
        visitor.session_data.generator_targets = ["outer"]
        inner = ast.parse("[a for a in b]", mode="eval").body
        patch.original(preprocessor, "_visit_Comprehension")(visitor, inner, lambda node: None)
        return "outer" not in visitor.session_data.generator_targets


@patch.after("cutlass.base_dsl.ast_preprocessor")
def fix(module: ModuleType) -> None:
    @patch.wrap(module.DSLPreprocessor, "_visit_Comprehension")
    def visit_whole(
        original: Callable[..., Any], self: Any, node: Any, ele_visitor: Callable[[Any], None]
    ) -> Any:
        session = self.session_data
        outer = session.generator_targets
        own = [name for clause in node.generators for name in _names_bound(clause)]

        def visit_element(node: Any) -> None:
            session.generator_targets = [*outer, *own]
            ele_visitor(node)

        try:
            return original(self, node, visit_element)
        finally:
            session.generator_targets = outer

    def visit_clause(self: Any, clause: ast.comprehension) -> ast.comprehension:
        session = self.session_data
        clause.iter = self.visit(clause.iter)
        clause.target = self.visit(clause.target)
        session.generator_targets = [*session.generator_targets, *_names_bound(clause.target)]
        clause.ifs = [self.visit(condition) for condition in clause.ifs]
        return clause

    patch.set(module.DSLPreprocessor, "visit_comprehension", visit_clause)

    @patch.wrap(module.DSLPreprocessor, "visit_IfExp")
    def visit_conditional(original: Callable[..., Any], self: Any, node: ast.IfExp) -> Any:
        # These names and those of enclosing lambdas become parameters, which must be distinct.
        session = self.session_data
        targets, taken = session.generator_targets, getattr(session, "lambda_args", ())
        session.generator_targets = [name for name in dict.fromkeys(targets) if name not in taken]
        try:
            return original(self, node)
        finally:
            session.generator_targets = targets


def _names_bound(node: ast.AST) -> Iterator[str]:
    """The names that `node` binds, less those that are local to an inner scope."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.comprehension, ast.Lambda)):
            yield from _names_bound(child)
