"""On Hopper, `torch.mm(a, v, out=table[:, 1:2])` writes along a row, not down the column.

The matrix-vector kernel, which serves every product with one output column, is not given the
stride of its result, and writes consecutive elements.

The patch computes into new memory for an `out` that is not contiguous, and copies that into it.

Found by comparing FlagGems with torch on views.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_mm

patch = Patch(
    kind="wrong-result",
    affects=">=5.0.0",
    trust_version=False,
)


@patch.probe
def kernel_gets_no_output_stride(module: ModuleType) -> bool:
    # 4.2.1rc0 has the fault too, but its package does not export mm_out, so nothing reaches it.
    package = "flag_gems.runtime.backend._nvidia.hopper.ops"
    if "gemv" not in patch.source(module) or "mm_out" not in patch.source(package):
        return False
    return patch.finds(module, "gemv_mm", faulty="gemv_kernel[", fixed=("c.stride", "contiguous"))


def has_strided_result(a: Any, b: Any, c: Any, *_: Any, **__: Any) -> bool:
    return not c.is_contiguous()


@patch.after_file(hopper_mm.FILE)
def fix(module: ModuleType) -> None:
    @patch.wrap(module, "gemv_mm", when=has_strided_result, bound=True)
    def gemv_mm(original: Any, a: Any, b: Any, c: Any, *rest: Any, **options: Any) -> Any:
        return hopper_mm.product(original, a, b, c, False, *rest, **options)
