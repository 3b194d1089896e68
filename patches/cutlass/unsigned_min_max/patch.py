"""`min(5, x)` and `max(5, x)` take an unsigned `x` for signed: min(5, Uint8(200)) is 200.

The comparison follows the signedness of the first operand, and a constant has none. `min(x, 5)` is
right.

The patch puts the run-time operand first where it is unsigned and the other is a constant.

It was found by comparing each operator with Python's.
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
    affects=">=4.2",
    distribution="nvidia-cutlass-dsl",
)


def has_constant_before_unsigned(lhs: Any, rhs: Any, **_where: Any) -> bool:
    return isinstance(lhs, int) and getattr(rhs, "signed", None) is False and not rhs.is_float


@patch.probe
def asks_only_the_first_operand(arith: ModuleType) -> bool:
    return patch.finds(arith, "_min", faulty="lhs.signed", fixed="rhs.signed")


@patch.after("cutlass._mlir_helpers.arith", "cutlass.base_dsl._mlir_helpers.arith")
def fix(arith: ModuleType) -> None:
    def swap(original: Callable[..., Any], /, lhs: Any, rhs: Any, **where: Any) -> Any:
        return original(rhs, lhs, **where)

    for name in ("_min", "_max"):
        patch.wrap(arith, name, when=has_constant_before_unsigned)(swap)
