"""On Hopper, `x @ w.t()` ignores the transpose in float32 (4.2.0) or float64 (git trees).

For dtypes that don't take the TMA kernel, `mm` has a second one. When M, N and K are all whole
tiles it treats both operands and the result as contiguous, whatever their strides. Transposes,
slices, expanded operands and such an `out=` silently give wrong numbers. With triton 3.4, the
16-bit floats of 4.2.0 take that kernel too.

When one of the tuner's tile sizes divides the product, the patch makes the operands contiguous,
and computes into new memory for an `out` that is not. Other products are passed on as they are.

4.2.1rc0 to 5.0.2 have the same code, but no dtype that compiles reaches it, and are left alone.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import hopper_mm, layout, source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects="==4.2.0",
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/1104",
    trust_version=False,
)


@patch.probe
def a_dtype_reaches_the_row_major_branch(module: ModuleType) -> bool:
    kernel = source.definition(module, "mm_kernel_general")
    reached = "IS_FP64" in kernel or not hasattr(module, "is_tma_compatible")
    return reached and "strides=[K, 1]" in kernel


@patch.after_file("_nvidia/hopper/ops/mm.py")
def fix(module: ModuleType) -> None:
    has_whole_tiles = hopper_mm.whole_tile_test(module)

    @patch.wrap(module, "general_mm")
    def general_mm(
        original: Callable[..., Tensor],
        a: Tensor,
        b: Tensor,
        c: Tensor,
        M: int,
        N: int,
        K: int,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        if hopper_mm.takes_tma_kernel(module, a, b, N, K) or not has_whole_tiles(M, N, K):
            return original(a, b, c, M, N, K, *args, **kwargs)
        a, b = a.contiguous(), b.contiguous()
        if c.is_contiguous():
            return original(a, b, c, M, N, K, *args, **kwargs)
        return layout.store(c, original(a, b, c.new_empty((M, N)), M, N, K, *args, **kwargs))
