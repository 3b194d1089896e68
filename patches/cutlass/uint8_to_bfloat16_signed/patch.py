"""A register vector of Uint8 is cast to BFloat16 as if it were signed, so 200 becomes -56.

`TensorSSA.to` gives Uint8 the fast conversion that was written for Int8. Kernels that dequantize
unsigned weights are wrong for half of the range, and only in bfloat16.

The patch converts through Float32, which is exact.

It was found by comparing the cast with that of 4.7.0, which no longer takes the fast path.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.3,<4.7",
    distribution="nvidia-cutlass-dsl",
)


def is_uint8_to_bfloat16(self: Any, dtype: Any, *_args: Any, **_kwargs: Any) -> bool:
    return (self.dtype.__name__, getattr(dtype, "__name__", None)) == ("Uint8", "BFloat16")


@patch.probe
def names_uint8_beside_the_fast_path(module: ModuleType) -> bool:
    """Without that name, an unsigned source takes the general conversion."""
    source = patch.source(module, "TensorSSA.to")
    if "itofp" not in source:
        raise CannotTell("the cast has been rewritten")
    return "cvt_i8_bf16" in source and "Uint8" in source


@patch.after("cutlass.cute.tensor")
def fix(module: ModuleType) -> None:
    @user_ops.wrap_op(patch, module, module.TensorSSA, "to", when=is_uint8_to_bfloat16)
    def to(original: Callable[..., Any], /, self: Any, dtype: Any, **where: Any) -> Any:
        from cutlass import Float32

        return original(original(self, Float32, **where), dtype, **where)
