"""On Hopper, `mm` raises "must be 16-byte aligned" for slices and for some transposes.

`mm` picks its TMA kernel by dtype, N and K. TMA also needs the address of each matrix and its
outer stride to be multiples of 16 bytes, a row-major result, and no empty dimension. So
`x[:, 1:] @ w` fails, as do `x.t() @ y` for most widths of `x`, an `out=` that is transposed or a
slice, and a batch of no rows.

The patch copies an operand that TMA can't address into new memory, and computes into new memory
for such an `out`. An empty product launches nothing, and is zero. Matrices that TMA can address
are passed on as they are, aligned slices and transposes included.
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
    kind="crash",
    affects=[">=4.2.0", "==4.2.1rc0", "==5.0.1rc0"],
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/4471",
    trust_version=False,
)

TMA_ALIGNMENT = 16


@patch.probe
def addresses_are_never_checked(module: ModuleType) -> bool:
    launcher = source.definition(module, "general_mm")
    choice = source.definition(module, "is_tma_compatible")
    return "TensorDescriptor(a," in launcher and "data_ptr" not in launcher + choice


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
        if c.shape != (M, N):  # The caller's mistake, which a copy must not disguise.
            return original(a, b, c, M, N, K, *args, **kwargs)
        if 0 in (M, N, K):
            return layout.store(c, c.new_zeros(()))
        if hopper_mm.takes_tma_kernel(module, a, b, N, K):
            operand_fits, result_fits = is_tma_operand, has_aligned_rows
        elif has_whole_tiles(M, N, K):
            operand_fits = result_fits = starts_aligned
        else:
            return original(a, b, c, M, N, K, *args, **kwargs)

        a = a if operand_fits(a) else layout.row_major_copy(a)
        b = b if operand_fits(b) else layout.row_major_copy(b)
        if result_fits(c):
            return original(a, b, c, M, N, K, *args, **kwargs)
        return layout.store(c, original(a, b, c.new_empty(c.shape), M, N, K, *args, **kwargs))


def starts_aligned(matrix: Tensor) -> bool:
    return bool(matrix.data_ptr() % TMA_ALIGNMENT == 0)


def has_aligned_rows(matrix: Tensor) -> bool:
    outer, inner = matrix.stride()
    return inner == 1 and is_aligned(matrix, outer)


def is_tma_operand(matrix: Tensor) -> bool:
    down, across = matrix.stride()
    if across == 1:
        return is_aligned(matrix, down)
    if down == 1:
        return is_aligned(matrix, across)
    # An expanded operand is another bug, and its fix makes an aligned copy.
    return 0 in (down, across)


def is_aligned(matrix: Tensor, outer_stride: int) -> bool:
    return starts_aligned(matrix) and outer_stride * matrix.element_size() % TMA_ALIGNMENT == 0
