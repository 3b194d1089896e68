"""`max(a, b, c)` and `min(a, b, c)` of register vectors ignore everything after `b`.

For scalars the DSL folds all the arguments. For `TensorSSA` values it returns after the first pair.

The patch folds them two at a time.

It was found by reading the neighbours of `unsigned_min_max`.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.3",
    distribution="nvidia-cutlass-dsl",
)


def has_more_after_two_vectors(_op: Any, *args: Any, **_where: Any) -> bool:
    return len(args) > 2 and all(hasattr(arg, "apply_op") for arg in args[:2])


@patch.probe
def has_a_path_for_vectors(dsl: ModuleType) -> bool:
    return patch.finds(dsl, "_minmax", faulty="apply_op")


@patch.after("cutlass.cutlass_dsl.cutlass")
def fix(dsl: ModuleType) -> None:
    @patch.wrap(dsl, "_minmax", when=has_more_after_two_vectors)
    def fold(
        original: Callable[..., Any], /, op: Any, result: Any, *rest: Any, **where: Any
    ) -> Any:
        for operand in rest:
            result = original(op, result, operand, **where)
        return result
