"""The left operand of `and` or `or` runs more than once, and so do its stores and atomics.

The preprocessor pastes the operand into its short-circuit test and again into the result. In a
chain the copies nest: the first operand of `a() and b() and c()` runs four times or more.

The patch evaluates each operand once and gives the copies its value. Python booleans
short-circuit as before. Operands without side effects give the same results; the compiler no
longer has their copies to merge.

An expression that stands directly in a class body is left as it is.
"""

from __future__ import annotations

import ast

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.2,<4.9",
    distribution="nvidia-cutlass-dsl",
)

# One name serves every nesting: it is read for the last time before the right operand runs.
_LEFT = "__left_operand__"
_IN_CLASS_BODY = "_autopatch_in_class_body"


@patch.probe
def pastes_the_operand(module: ModuleType) -> bool:
    fixed = ("_BoolOpTerm", "NamedExpr")
    return patch.finds(module, "DSLPreprocessor.visit_BoolOp", faulty="IfExp", fixed=fixed)


@patch.after("cutlass.base_dsl.ast_preprocessor")
def fix(module: ModuleType) -> None:
    @patch.wrap(module.DSLPreprocessor, "visit_BoolOp")
    def visit_bool_op(original: Callable[..., Any], self: Any, node: ast.BoolOp) -> Any:
        if hasattr(node, _IN_CLASS_BODY):
            return original(self, node)
        *first, last = node.values
        if len(first) > 1:
            node.values = [ast.copy_location(ast.BoolOp(node.op, first), node), last]
        expansion = original(self, node)
        left, right = node.values  # visited in place
        if isinstance(left, (ast.Name, ast.Constant)):
            return expansion
        expansion = _ReadLeftByName(left, right).visit(expansion)
        return ast.copy_location(_bind_left(left, expansion, right), node)

    # Some releases visit a callee twice. Each visit of an expansion would add another lambda.
    if hasattr(module.DSLPreprocessor, "visit_Lambda"):

        @patch.wrap(module.DSLPreprocessor, "visit_Lambda")
        def visit_lambda(original: Callable[..., Any], self: Any, node: ast.Lambda) -> Any:
            is_expansion = [parameter.arg for parameter in node.args.args] == [_LEFT]
            return node if is_expansion else original(self, node)

    # A class body has no place for the value: a lambda would not see the class's variables, and
    # an assignment would add a member.
    @patch.wrap(module.DSLPreprocessor, "visit_ClassDef")
    def visit_class(original: Callable[..., Any], self: Any, node: ast.ClassDef) -> Any:
        for operation in _operations_outside_functions(node):
            setattr(operation, _IN_CLASS_BODY, True)
        return original(self, node)

    patch.watch(module.DSLPreprocessor, "visit_BoolOp", when=_repeats_a_call)


def _repeats_a_call(_preprocessor: Any, node: ast.BoolOp) -> bool:
    """Only a call can store anything. Python's builtins and `const_expr` are known not to."""
    import builtins

    parts = (part for operand in node.values[:-1] for part in ast.walk(operand))
    callees = {ast.unparse(part.func) for part in parts if isinstance(part, ast.Call)}
    return any(name not in vars(builtins) and not name.endswith("const_expr") for name in callees)


class _ReadLeftByName(ast.NodeTransformer):
    def __init__(self, left: ast.expr, right: ast.expr) -> None:
        self.left, self.right = left, right

    def visit(self, node: ast.AST) -> Any:
        if node is self.left:
            return ast.Name(_LEFT, ast.Load())
        return node if node is self.right else self.generic_visit(node)


def _bind_left(left: ast.expr, expansion: ast.expr, right: ast.expr) -> ast.expr:
    # `:=` is illegal in a comprehension's iterable, so a lambda is the rule. A right operand that
    # assigns or yields must stay in its own function, and shows that `:=` is legal there.
    if any(isinstance(part, (ast.NamedExpr, ast.Yield, ast.YieldFrom)) for part in ast.walk(right)):
        steps = ast.Tuple(
            [ast.NamedExpr(ast.Name(_LEFT, ast.Store()), left), expansion], ast.Load()
        )
        return ast.Subscript(steps, ast.Constant(1), ast.Load())
    parameters = ast.arguments(
        posonlyargs=[], args=[ast.arg(_LEFT)], kwonlyargs=[], kw_defaults=[], defaults=[]
    )
    return ast.Call(ast.Lambda(parameters, expansion), [left], [])


def _operations_outside_functions(node: ast.AST) -> Iterator[ast.BoolOp]:
    if isinstance(node, ast.BoolOp):
        yield node
    is_function = isinstance(node, (ast.FunctionDef, ast.Lambda))
    for child in ast.iter_child_nodes(node):
        if not is_function or isinstance(child, ast.arguments):  # defaults run in the class
            yield from _operations_outside_functions(child)
