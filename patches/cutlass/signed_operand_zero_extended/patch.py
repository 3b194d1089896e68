"""A negative Int32 offset added to a Uint64 address lands 4 GiB away.

Where `+`, `-` or `*` meets a signed run-time operand and a wider unsigned one, the DSL widens the
signed one with zeros. For a constant it keeps the sign, as C and NumPy do.

The patch widens that operand with its sign, for scalars and register vectors. What packs bits keeps
its zeros: `|`, `^`, `&`, and `(high << 32) + low`. So does an explicit cast, which is
`signed_to_wider_unsigned`'s.
"""

from __future__ import annotations

import operator

from autopatch import Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=4.2", distribution="nvidia-cutlass-dsl")

ARITHMETIC = (operator.add, operator.sub, operator.mul)


@patch.probe
def zero_extends(_module: ModuleType) -> bool:
    from .. import extension

    return extension.is_by_zeros(patch)


def _type_of(operand: Any) -> Any:
    """The DSL's type of a scalar or a vector. A Python number is a constant, and needs none."""
    if hasattr(operand, "dtype") or not hasattr(operand, "with_signedness"):
        return getattr(operand, "dtype", None)
    from cutlass.base_dsl import typing

    # A bare IR value that states no signedness is left as it is.
    is_signed = isinstance(operand.type, typing.ir.IntegerType) and getattr(operand, "signed", None)
    return type(typing.as_numeric(operand)) if is_signed else None


def _loses_its_sign(op: Any, operand: Any, other: Any) -> bool:
    narrow, wide = _type_of(operand), _type_of(other)
    if getattr(wide, "signed", None) is not False or not getattr(narrow, "signed", False):
        return False
    if not 1 < narrow.width < wide.width or isinstance(getattr(operand, "value", None), int):
        return False
    return op is not operator.add or not _leaves_room(other, narrow.width)


def _leaves_room(value: Any, bits: int) -> bool:
    """Whether `value` has just been shifted left, or multiplied, far enough to hold `bits` more."""
    made_by: Any = getattr(getattr(value, "value", value), "owner", None)
    name = getattr(getattr(made_by, "operation", None), "name", None)
    if name in ("arith.addi", "arith.ori"):
        return all(_leaves_room(part, bits) for part in made_by.operands)
    if name not in ("arith.shli", "arith.muli"):
        return False
    amount = _constant(made_by.operands[1])
    if name == "arith.shli":
        return amount is None or amount >= bits
    return amount is not None and amount == 2**bits


def _constant(value: Any) -> int | None:
    operation = getattr(value.owner, "operation", None)
    if operation is None or operation.name != "arith.constant":
        return None
    return getattr(operation.attributes["value"], "value", None)


def _meets_the_bug(op: Any, left: Any, right: Any) -> bool:
    return op in ARITHMETIC and (
        _loses_its_sign(op, left, right) or _loses_its_sign(op, right, left)
    )


def _widened(op: Any, left: Any, right: Any, where: dict[str, Any]) -> list[Any]:
    """The signed operand in the signed type of the other's width, which has the bits to keep."""

    def widened(operand: Any, other: Any) -> Any:
        if not _loses_its_sign(op, operand, other):
            return operand
        from cutlass.base_dsl import typing

        typed = operand if hasattr(operand, "dtype") else typing.as_numeric(operand)
        return typed.to(
            getattr(typing, f"Int{_type_of(other).width}"), loc=where.get("loc"), ip=where.get("ip")
        )

    return [widened(left, right), widened(right, left)]


@patch.after("cutlass.base_dsl.typing")
def fix_scalars(module: ModuleType) -> None:
    # This makes the function behind each operator of a scalar.
    @patch.wrap(module, "_binary_op", when=lambda op, *args, **kwargs: op in ARITHMETIC)
    def binary_op(original: Callable[..., Any], /, op: Any, *args: Any, **kwargs: Any) -> Any:
        compute = original(op, *args, **kwargs)
        return lambda left, right, **where: compute(*_widened(op, left, right, where), **where)

    for name in ("add", "sub", "rsub", "mul"):
        op = getattr(operator, name.removeprefix("r"))
        patch.watch(
            module.Numeric,
            f"__{name}__",
            when=lambda self, other, op=op, **where: _meets_the_bug(op, self, other),
        )


@patch.after("cutlass.cute")
def fix_vectors(cute: ModuleType) -> None:
    def meets_the_bug(self: Any, op: Any, other: Any, *_args: Any, **_kwargs: Any) -> bool:
        return _meets_the_bug(op, self, other)

    vector = user_ops.vector_module(cute).TensorSSA

    @patch.wrap(vector, "_apply_op", when=meets_the_bug)
    def compute(
        original: Callable[..., Any], /, self: Any, op: Any, other: Any, *args: Any, **kwargs: Any
    ) -> Any:
        self, other = _widened(op, self, other, kwargs)
        return original(self, op, other, *args, **kwargs)

    patch.watch(vector, "_apply_op", when=meets_the_bug)
