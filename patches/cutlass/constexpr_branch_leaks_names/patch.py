"""A name bound in one arm of `if const_expr(...)` makes the other arm fail to compile.

The preprocessor reads both arms in one scope, so it takes a name from the first arm for a live
variable in the second. A run-time `if`, `for` or `while` there that uses the name for a temporary
of its own is refused, because the name "is None" before it.

The patch hides the first arm's names from the `elif` and `else` arms; after the statement they
are visible as before. A name can really be live in the second arm, when an earlier round of a
`range_constexpr` loop took the first. Whether it is bound is therefore checked while tracing, and
such a variable is still carried through the run-time statement.

An arm that holds a `global` or `nonlocal` statement is left as it is.
"""

from __future__ import annotations

import ast

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.2,<4.6.2",
    distribution="nvidia-cutlass-dsl",
)


class _SecondArm(ast.stmt):
    """Stands for an `else` arm until the preprocessor has been through the first arm."""

    _fields = ("body",)
    body: list[ast.stmt]
    suspects: set[str]


@patch.probe
def shares_one_scope(module: ModuleType) -> bool:
    preprocessor = getattr(module, "DSLPreprocessor", None)
    method = "_handle_constexpr_if" if hasattr(preprocessor, "_handle_constexpr_if") else "visit_If"
    return patch.finds(
        module,
        f"DSLPreprocessor.{method}",
        faulty="generic_visit",
        fixed="_visit_constexpr_if_branches",
    )


@patch.after("cutlass.base_dsl.ast_preprocessor")
def fix(module: ModuleType) -> None:
    @patch.wrap(module.DSLPreprocessor, "visit_If")
    def visit_if(original: Callable[..., Any], self: Any, node: ast.If) -> Any:
        _mark_second_arm(self, node)
        return original(self, node)

    # The `elif const_expr(...)` of a run-time `if` does not pass through visit_If.
    @patch.wrap(module.DSLPreprocessor, "create_if_function")
    def create_if_function(
        original: Callable[..., Any], self: Any, name: str, node: ast.If, *args: Any, **kwargs: Any
    ) -> Any:
        if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            _mark_second_arm(self, node.orelse[0])
        return original(self, name, node, *args, **kwargs)

    patch.set(module.DSLPreprocessor, "visit__SecondArm", _visit_second_arm)


def _scopes(preprocessor: Any) -> list[set[str]]:
    state = getattr(preprocessor, "session_data", preprocessor)  # split off in 4.3.5
    return state.scope_manager.scopes  # type: ignore[no-any-return]


def _assigned(nodes: Iterable[ast.AST]) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}


def _mark_second_arm(preprocessor: Any, node: ast.If) -> None:
    if not node.orelse or not preprocessor.is_node_constexpr(node):
        return
    new_names = _assigned(node.body).difference(*_scopes(preprocessor))
    parts = [part for statement in node.orelse for part in ast.walk(statement)]
    regions = [
        part
        for part in parts
        if isinstance(part, (ast.If, ast.For, ast.While))
        and not preprocessor.is_node_constexpr(part)
    ]
    suspects = new_names & _assigned(regions)
    # The arm is going to be compiled twice, and Python allows these declarations only once.
    if suspects and not any(isinstance(part, (ast.Global, ast.Nonlocal)) for part in parts):
        arm = _SecondArm()
        arm.body, arm.suspects = node.orelse, suspects
        node.orelse = [ast.copy_location(arm, node.orelse[0])]


def _visit_second_arm(preprocessor: Any, arm: _SecondArm) -> list[ast.stmt]:
    from copy import deepcopy

    scope = _scopes(preprocessor)[-1]
    leaked = arm.suspects & scope
    if not leaked:
        preprocessor.generic_visit(arm)
        return arm.body

    before = set(scope)
    carrying = ast.If(test=ast.Constant(True), body=deepcopy(arm.body), orelse=[])
    preprocessor.generic_visit(carrying)
    after = set(scope)

    scope.intersection_update(before - leaked)
    preprocessor.generic_visit(arm)
    scope.update(after)

    unbound = ast.parse(f"{{*{sorted(leaked)}}}.isdisjoint(locals())", mode="eval").body
    choice = ast.If(test=unbound, body=arm.body, orelse=carrying.body)
    for part in (choice, *ast.walk(unbound)):
        ast.copy_location(part, arm)
    return [choice]
