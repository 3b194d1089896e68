"""On Hopper, `torch.mm(a, v, out=table[:, 1:2])` writes along a row, not down the column.

The matrix-vector kernel, which serves every product with one output column, is not given the
stride of its result, and writes consecutive elements.

The patch computes into new memory for an `out` that is not contiguous, and copies that into it.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import layout, source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects=[">=5.0.0", "==5.0.1rc0"],
    tested="5.0.2",
    trust_version=False,
)


@patch.probe
def kernel_gets_no_output_stride(module: ModuleType) -> bool:
    launcher = source.definition(module, "gemv_mm")
    if not launcher or "c.stride" in launcher or "contiguous" in launcher:
        return False
    # 4.2.1rc0 has the fault too, but its package does not export mm_out, so nothing reaches it.
    return "mm_out" in source.of_package(module)


@patch.after_file("_nvidia/hopper/ops/mm.py")
def fix(module: ModuleType) -> None:
    @patch.wrap(module, "gemv_mm")
    def gemv_mm(
        original: Callable[..., Tensor], a: Tensor, b: Tensor, c: Tensor, *args: Any, **kwargs: Any
    ) -> Tensor:
        if c.is_contiguous():
            return original(a, b, c, *args, **kwargs)
        return layout.store(c, original(a, b, c.new_empty(c.shape), *args, **kwargs))
