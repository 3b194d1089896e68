"""A Uint64 constant of 2**63 or more, such as a hash multiplier or a mask, fails to compile.

The DSL hands the value to an MLIR binding that takes a signed 64-bit integer, and the binding
raises.

The patch passes the signed integer with the same 64 bits: for a lone constant, an operand, an
argument of `min`, `max`, `and` or `or`, and a vector filled with the value. Floating-point types
and other widths are left alone.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=[">=4.2,<4.6", "==4.6.0.dev0"],
    upstream="https://github.com/NVIDIA/cutlass/issues/3312",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def passes_values_as_they_are(module: ModuleType) -> bool:
    builder = "_const_cached" if hasattr(module, "_const_cached") else "const"
    return patch.finds(module, builder, faulty="IntegerAttr", fixed="_python_int_for_integer_attr")


@patch.after("cutlass.base_dsl._mlir_helpers.arith", "cutlass._mlir_helpers.arith")
def fix(module: ModuleType) -> None:
    def representable(value: Any, ty: Any) -> Any:
        number = value if isinstance(value, int) else getattr(value, "value", None)
        if not (isinstance(number, int) and 2**63 <= number < 2**64):
            return value
        ty = getattr(ty, "mlir_type", ty)
        ty = getattr(ty, "element_type", ty)
        is_64_bit_integer = isinstance(ty, module.ir.IntegerType) and ty.width == 64
        return number - 2**64 if is_64_bit_integer else value

    @patch.wrap(module, "const")
    def const(original: Callable[..., Any], value: Any, ty: Any = None, **kwargs: Any) -> Any:
        return original(representable(value, ty), ty, **kwargs)

    # min, max, `and` and `or` build their constants without const().
    @patch.wrap(module.arith, "constant")
    def constant(original: Callable[..., Any], result: Any, value: Any, **kwargs: Any) -> Any:
        bits = representable(value, result) if isinstance(value, int) else value
        built = original(result, bits, **kwargs)
        # min and max compare as their first operand says, and this one can only be unsigned.
        return built if bits is value else built.with_signedness(False)
