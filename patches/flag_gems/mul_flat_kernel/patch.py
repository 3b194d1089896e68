"""On Hopper, `a * b` is wrong for tensors of equal rank that differ in shape, dtype or layout.

The Hopper `mul` sends every such pair to a flat kernel that writes into `empty_like(a)`. Nothing
is broadcast or promoted, strides are ignored, and it can read beyond the end of `b`.

The patch keeps that kernel where it is right: equal shapes, the same gapless layout (both
contiguous, both transposed, both channels-last) and a result of `a`'s dtype. Other pairs go to
the strided kernel that the same file uses for tensors of different rank.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from autopatch import Patch

from .. import hopper_files, layout

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects="==5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/3419",
    trust_version=False,
)


@patch.probe
def equal_rank_takes_the_flat_kernel(module: ModuleType) -> bool:
    if hopper_files.leaves_nothing_to_probe(module, "mul", "mul"):
        return False
    faulty = "len(A.shape) == len(B.shape)"
    return patch.finds(module, faulty=faulty, fixed="x.is_contiguous() and y.is_contiguous()")


def is_not_flat(x: Tensor, y: Tensor) -> bool:
    if x.shape != y.shape or x.is_cpu is not y.is_cpu:
        return True
    if x.dtype is not y.dtype:
        import torch

        if torch.promote_types(x.dtype, y.dtype) != x.dtype:
            return True
    if x.is_contiguous() and y.is_contiguous():
        return False
    return not ((x.stride() == y.stride() or layout.same_order(x, y)) and layout.is_dense(x))


@patch.after_file(*hopper_files.targets("mul"))
def fix(module: ModuleType) -> None:
    @patch.wrap(module, "mul_all_real_func", when=is_not_flat, bound=True)
    def multiply(original: Callable[..., Tensor], x: Tensor, y: Tensor) -> Tensor:
        dtype = module.torch.promote_types(x.dtype, y.dtype)
        if dtype not in (x.dtype, y.dtype):
            # Triton would multiply bfloat16 by float16, or int8 by uint8, in one of the two.
            x, y = x.to(dtype), y.to(dtype)
        return module.mul_func(x, y)
