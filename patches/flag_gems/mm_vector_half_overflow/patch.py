"""On Hopper, float16 `mm` with one output column gives NaN or inf where the result is small.

The matrix-vector kernel multiplies and sums each block of 256 terms in the operands' dtype, and
only then adds it to its float32 accumulator. A term or a partial sum above 65504 is infinite.

The patch hands the kernel a float16 or bfloat16 vector as float32, which promotes the arithmetic.
That costs one small kernel per call; the matrix is not copied, and the result keeps its dtype.
Results that were finite also move, in their last digits, towards torch's.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects=[">=5.0.0,<=5.0.2", "==4.2.1rc0", "==5.0.1rc0"],
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/2701",
    trust_version=False,
)


@patch.probe
def kernel_sums_in_the_input_dtype(module: ModuleType) -> bool:
    kernel = source.definition(module, "gemv_kernel")
    return "tl.sum(a * b" in kernel and ".to(tl.float32)" not in kernel


@patch.after_file("_nvidia/hopper/ops/mm.py")
def fix(module: ModuleType) -> None:
    import torch

    halves = torch.float16, torch.bfloat16

    @patch.wrap(module, "gemv_mm")
    def gemv_mm(
        original: Callable[..., Tensor], a: Tensor, b: Tensor, *args: Any, **kwargs: Any
    ) -> Tensor:
        if a.dtype in halves and b.dtype in halves:
            # b.float() by an operator that FlagGems leaves to torch. Under use_gems() its
            # own conversion takes long enough on the host to show in a large product.
            b = b.detach()
            b = torch.maximum(b, b, out=b.new_empty(b.shape, dtype=torch.float32))
        return original(a, b, *args, **kwargs)
