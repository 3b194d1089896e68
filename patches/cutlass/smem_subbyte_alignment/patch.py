"""`cute.arch.alloc_smem` and `get_dyn_smem` fail for element types narrower than a byte.

Without `alignment`, they ask for the element's width in whole bytes. That is 0 for Int4 and the
Float4 and Float6 types, and no pointer can have it.

The patch asks for one byte. An alignment that the caller gives, and that of any wider type, stay
as they are.

It was found by reading the neighbours of `make_ptr_subbyte_alignment`.
"""

from __future__ import annotations

from autopatch import Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.3",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def rounds_the_width_down(smem: ModuleType) -> bool:
    return patch.finds(smem, "alloc_smem", faulty="width", fixed=("max(", "ceil"))


@patch.after("cutlass.cute.arch.smem")
def fix(smem: ModuleType) -> None:
    for name, position in (("alloc_smem", 2), ("get_dyn_smem", 1)):
        _align_to_one_byte(smem, name, position)


def _align_to_one_byte(smem: ModuleType, name: str, position: int) -> None:
    """`position` is that of `alignment`, the last positional parameter."""

    def would_ask_for_none(*args: Any, **kwargs: Any) -> bool:
        dtype = args[0] if args else kwargs.get("element_type")
        alignment = args[position] if len(args) > position else kwargs.get("alignment")
        return alignment is None and getattr(dtype, "width", 8) < 8

    @user_ops.wrap_op(patch, smem, smem, name, when=would_ask_for_none)
    def aligned(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return original(*args[:position], **kwargs | {"alignment": 1})
