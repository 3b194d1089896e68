"""A mixture of experts raises "strides must be 16-byte aligned", or can't run its backward pass.

`group_mm` takes a matrix and a stack of row-major weights. transformers passes the weights
transposed. On Hopper that raises, and other GPUs read every expert but the first from the wrong
place. The gradient of the weights is a product of two matrices, which it refuses.

The patch has FlagGems' strided kernel find each transposed expert, with no copy, and chooses that
kernel wherever TMA can't address an operand. It is written with block pointers, so it needs a
triton before 3.8. Products of other ranks have no kernel in FlagGems, and go to torch.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=5.0.2")

MODULE, KERNEL = "flag_gems.ops.group_gemm", "grouped_mm_kernel"


def is_stacked(weights: Any) -> bool:
    """Whether the experts lie one below the other, as the rows of one matrix."""
    return bool(weights.stride(0) == weights.shape[1] * weights.stride(1))


def fits_tma(A: Any, B: Any) -> bool:
    size = A.element_size()
    bytes_apart = (A.stride(0) | B.stride(1) | B.shape[2]) * size | A.data_ptr() | B.data_ptr()
    return bool(A.stride(1) == B.stride(2) == 1 and bytes_apart % 16 == 0 and is_stacked(B))


CHOICE = "if _support_host_tensor_descriptor and"
patch.edit(
    MODULE, CHOICE, f"{CHOICE} _fits_tma(A, B) and", "group_mm", names={"_fits_tma": fits_tma}
)

# The kernel steps K rows down to the next expert. Transposed, that is K elements of K * N.
IS_TRANSPOSED = "stride_bk == 1 and stride_bn == K"
REST_OF_STEP = f"group_idx.to(tl.int64) * (K * (N - 1) if {IS_TRANSPOSED} else 0)"
patch.edit(MODULE, "base=B,", f"base=B + {REST_OF_STEP},", KERNEL)
patch.edit(MODULE, "shape=(num_groups * K, N)", "shape=(offs_bk + K, N)", KERNEL)

torchs_product = by_torch("_grouped_mm")


def has_no_kernel(A: Any, B: Any, *options: Any) -> bool:
    """torch passes a `bias` and an `out_dtype` after `offs`, if they are given."""
    return A.ndim != 2 or B.ndim != 3 or len(options) > 1 or not (A.numel() and B.numel())


def is_not_served(A: Any, B: Any, *options: Any, offs: Any = None) -> bool:
    if has_no_kernel(A, B, *options):
        return True
    return not (is_stacked(B) or B.stride() == (B.shape[1] * B.shape[2], 1, B.shape[1]))


def product(call: Call) -> Any:
    if has_no_kernel(*call.values):
        return torchs_product(call)
    return call.run({1: call[1].contiguous()})


def meets_the_fault(A: Any, B: Any, *options: Any, offs: Any = None) -> bool:
    return has_no_kernel(A, B, *options) or not fits_tma(A, B)


operators.fix(patch, {"group_gemm.group_mm": (is_not_served, product)}, fits_signature=False)
operators.watch(patch, {"group_gemm.group_mm": meets_the_fault})
