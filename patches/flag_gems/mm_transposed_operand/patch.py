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

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_mm

patch = Patch(
    kind="wrong-result",
    affects="==4.2.0",
    upstream="https://github.com/flagos-ai/FlagGems/pull/1104",
    trust_version=False,
)


@patch.probe
def a_dtype_reaches_the_row_major_branch(module: ModuleType) -> bool:
    if not patch.finds(module, "mm_kernel_general", faulty="strides=[K, 1]", fixed="[stride_am,"):
        return False
    takes_float64 = "IS_FP64" in patch.source(module, "mm_kernel_general")
    return takes_float64 or not hasattr(module, "is_tma_compatible")


@patch.after_file(hopper_mm.FILE)
def fix(module: ModuleType) -> None:
    has_whole_tiles = hopper_mm.whole_tile_test(module)

    def is_misread(a: Any, b: Any, c: Any, M: int, N: int, K: int, *_: Any, **__: Any) -> bool:
        if a.is_contiguous() and b.is_contiguous() and c.is_contiguous():
            return False
        return not hopper_mm.takes_tma_kernel(module, a, b, N, K) and has_whole_tiles(M, N, K)

    @patch.wrap(module, "general_mm", when=is_misread, bound=True)
    def general_mm(original: Any, a: Any, b: Any, c: Any, *rest: Any, **options: Any) -> Any:
        operands = a.contiguous(), b.contiguous()
        return hopper_mm.product(original, *operands, c, c.is_contiguous(), *rest, **options)
