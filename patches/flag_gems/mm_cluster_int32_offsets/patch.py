"""Float16 `mm` under FlagTree overflows its offsets on a matrix of more than 2**31 elements.

The cluster GEMM multiplies row numbers by strides in int32, and is chosen for matrices of any
size. The logits of 32768 tokens over a vocabulary of 131072 are too large for it, for example.

The patch makes `cluster_remote_mm_scenario` refuse a product in which the last element of either
operand or of the result lies beyond an int32 offset, in the generic and the Hopper `mm.py`. The
strides of an `out=` view count. `mm` goes on to its next kernel; smaller products keep this one.

No published release has this kernel; git trees have it from 0b627465c on. It compiles only with
FlagTree: the overflow follows from its source, and only the choice of kernel was run. On Hopper a
product with M and N under 2048 goes on to the split-K kernel, whose offsets are int32 as well, so
that remains wrong where K exceeds a million.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import cluster_gemm

patch = Patch(
    kind="crash",
    affects=[],
    trust_version=False,
)


@patch.probe
def kernel_has_only_int32_offsets(module: ModuleType) -> bool:
    if "cluster" not in patch.source(module):
        return False
    return patch.finds(module, "_cluster_remote_gemm_kernel", faulty="stride_am", fixed="int64")


def is_too_large(a: Any, b: Any, c: Any, M: int, N: int, K: int) -> bool:
    return cluster_gemm.overflows_int32(M, N, K, (N, 1) if c.is_contiguous() else c.stride())


def fix(module: ModuleType) -> None:
    patch.wrap(module, "cluster_remote_mm_scenario", when=is_too_large)(cluster_gemm.refuse)


for path in cluster_gemm.FILES:
    patch.after_file(path)(fix)
