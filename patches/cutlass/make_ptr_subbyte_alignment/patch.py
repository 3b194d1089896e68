"""`cute.runtime.make_ptr` raises ZeroDivisionError for element types narrower than a byte.

Without `assumed_align`, a pointer's alignment is its element's width in whole bytes. That is 0 for
Boolean, Int4, and the Float4 and Float6 types. `cute.runtime.nullptr` fails in the same way.

The patch gives such a pointer an alignment of one byte, as `cute.make_ptr` does inside a kernel. An
alignment that the caller gives, and that of any wider type, stay as they are.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.2",
    upstream="https://github.com/NVIDIA/cutlass/pull/3334",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def divides_by_zero(runtime: ModuleType) -> bool:
    from cutlass.base_dsl.typing import Boolean

    try:
        runtime._Pointer(0, Boolean)
    except ZeroDivisionError:
        return True
    except Exception as error:
        raise CannotTell(f"making a pointer raised {error!r}") from None
    return False


# The class, since `make_ptr` is often imported by name and `nullptr` goes through it too.
@patch.after("cutlass.cute.runtime")
def align_to_one_byte(runtime: ModuleType) -> None:
    @patch.wrap(runtime._Pointer, "__init__")
    def __init__(
        original: Callable[..., None],
        /,
        self: object,
        pointer: object,
        dtype: Any,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        # `args` may hold the memory space and, after it, the alignment.
        alignment = args[1] if len(args) > 1 else kwargs.get("assumed_align")
        if alignment is None and dtype.width < 8:
            args, kwargs["assumed_align"] = args[:1], 1
        original(self, pointer, dtype, *args, **kwargs)
