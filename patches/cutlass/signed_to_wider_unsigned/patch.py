"""A negative run-time integer loses its sign in a cast to a wider unsigned type.

The DSL zero-extends it, so Uint64(x) for an Int32 of -1 is 2**32 - 1, and a negative offset added
to a 64-bit address lands 4 GiB away. For a constant the DSL gives 2**64 - 1, as C and NumPy do.

The patch sign-extends: in casts of scalars and vectors, and in the promotion of mixed operands.
Booleans and unsigned sources are zero-extended as before, and so is a bare scalar IR value that
carries no signedness.

It is opt-in, because `total + Uint64(x)` means two things. One kernel adds an offset to an address
and wants the sign; another sums 32-bit words and wants their bits. With the patch, write
`Uint64(Uint32(x))` for the bits. Arithmetic without a cast has only the first meaning, and
`signed_operand_zero_extended` fixes it by default.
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
    opt_in=True,
)

_DECLARED_SIGNED = "_autopatch_declared_signed"


@patch.probe
def zero_extends(module: ModuleType) -> bool:
    from .. import extension

    return extension.is_by_zeros(patch)


def _is_signed(value: Any) -> bool | None:
    return getattr(value, _DECLARED_SIGNED, getattr(value, "signed", None))


def _widens_to_unsigned(value: Any, target: Any) -> bool:
    width = getattr(value.type, "element_type", value.type).width
    return bool(not target.signed and 1 < width < target.width)


@patch.after("cutlass._mlir_helpers.arith", "cutlass.base_dsl._mlir_helpers.arith")
def fix_typed_values(module: ModuleType) -> None:
    @patch.wrap(module, "int_to_int")
    def int_to_int(original: Callable[..., Any], a: Any, dst_elem_type: Any, **where: Any) -> Any:
        # Here None is a vector without a stated type, which the DSL takes for signed.
        if _is_signed(a) is False or not _widens_to_unsigned(a, dst_elem_type):
            return original(a, dst_elem_type, **where)
        return module.arith.extsi(module.recast_type(a.type, dst_elem_type.mlir_type), a, **where)

    patch.watch(module, "int_to_int", when=_loses_a_sign)


def _loses_a_sign(a: Any, dst_elem_type: Any, **_where: Any) -> bool:
    return _is_signed(a) is not False and _widens_to_unsigned(a, dst_elem_type)


@patch.after("cutlass.base_dsl.typing")
def fix_bare_values(module: ModuleType) -> None:
    @patch.wrap(module, "_arith_signless_to_int")
    def signless_to_int(original: Callable[..., Any], a: Any, target_type: Any) -> Any:
        if _is_signed(a) and _widens_to_unsigned(a, target_type):
            return module.arith.extsi(target_type.mlir_type, a)
        return original(a, target_type)

    patch.watch(
        module,
        "_arith_signless_to_int",
        when=lambda a, target_type: _is_signed(a) and _widens_to_unsigned(a, target_type),
    )


@patch.after("cutlass.cute.core")
def remember_unsigned_indices(module: ModuleType) -> None:
    # The value inside `cute.assume(Uint32(...))` always calls itself signed.
    @patch.wrap(module.IntValue, "with_signedness")
    def with_signedness(original: Callable[..., Any], self: Any, signed: bool | None) -> Any:
        value = original(self, signed)
        setattr(value, _DECLARED_SIGNED, signed)
        return value
