"""On Hopper, `mm` raises "must be 16-byte aligned" for slices and for some transposes.

`mm` picks its TMA kernel by dtype, N and K. TMA also needs the address of each matrix and its
outer stride to be multiples of 16 bytes, a row-major result, and no empty dimension. So
`x[:, 1:] @ w` fails, as do `x.t() @ y` for most widths of `x`, an `out=` that is transposed or a
slice, and a batch of no rows. The other kernel dies of a misaligned address on `w[:, :5]` of a
matrix that is 16 wide, and on an expanded row.

The patch copies an operand that TMA can't address into new memory, and computes into new memory
for such an `out`. An empty product launches nothing, and is zero. Matrices that TMA can address
are passed on as they are, aligned slices and transposes included.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_mm, layout

patch = Patch(
    kind="crash",
    affects=">=4.2.0",
    upstream="https://github.com/flagos-ai/FlagGems/pull/4471",
    trust_version=False,
)

TMA_ALIGNMENT = 16


@patch.probe
def addresses_are_never_checked(module: ModuleType) -> bool:
    return patch.finds(module, faulty="TensorDescriptor(a,", fixed="data_ptr()")


@patch.after_file(hopper_mm.FILE)
def fix(module: ModuleType) -> None:
    has_whole_tiles = hopper_mm.whole_tile_test(module)

    def which_fit(a: Any, b: Any, c: Any, M: int, N: int, K: int) -> tuple[bool, bool, bool]:
        if hopper_mm.takes_tma_kernel(module, a, b, N, K):
            return is_tma_operand(a), is_tma_operand(b), has_aligned_rows(c)
        if has_whole_tiles(M, N, K):
            return starts_aligned(a), starts_aligned(b), starts_aligned(c)
        return not wraps_mid_vector(a, 0), not wraps_mid_vector(b, 1), True

    def is_unaligned(a: Any, b: Any, c: Any, M: int, N: int, K: int, *_: Any, **__: Any) -> bool:
        if not (M and N and K):
            return bool(c.shape == (M, N))
        packed = a.stride() == (K, 1) and c.stride() == (N, 1) and b.stride() in ((N, 1), (1, K))
        if packed and not (a.data_ptr() | b.data_ptr() | c.data_ptr()) % TMA_ALIGNMENT:
            return False  # The usual product, which should not pay for the full test.
        # An `out` of another shape is the caller's mistake, which a copy must not disguise.
        return c.shape == (M, N) and not all(which_fit(a, b, c, M, N, K))

    @patch.wrap(module, "general_mm", when=is_unaligned, bound=True)
    def general_mm(original: Any, a: Any, b: Any, c: Any, *rest: Any, **options: Any) -> Any:
        if 0 in rest[:3]:
            return layout.store(c, c.new_zeros(()))
        a_fits, b_fits, c_fits = which_fit(a, b, c, *rest[:3])
        a = a if a_fits else layout.row_major_copy(a)
        b = b if b_fits else layout.row_major_copy(b)
        return hopper_mm.product(original, a, b, c, c_fits, *rest, **options)


def wraps_mid_vector(matrix: Any, dim: int) -> bool:
    """The other kernel wraps its index at the end of `dim`, yet has Triton load 16 bytes at once.

    Triton does that where `dim` is contiguous and the other stride is a multiple of 16.
    """
    vectorized = matrix.stride(dim) == 1 and matrix.stride(1 - dim) % 16 == 0
    return bool(vectorized and matrix.shape[dim] * matrix.element_size() % TMA_ALIGNMENT)


def starts_aligned(matrix: Any) -> bool:
    return bool(matrix.data_ptr() % TMA_ALIGNMENT == 0)


def has_aligned_rows(matrix: Any) -> bool:
    outer, inner = matrix.stride()
    return inner == 1 and is_aligned(matrix, outer)


def is_tma_operand(matrix: Any) -> bool:
    down, across = matrix.stride()
    if across == 1:
        return is_aligned(matrix, down)
    if down == 1:
        return is_aligned(matrix, across)
    # An expanded operand is another bug, and its fix makes an aligned copy.
    return 0 in (down, across)


def is_aligned(matrix: Any, outer_stride: int) -> bool:
    return starts_aligned(matrix) and outer_stride * matrix.element_size() % TMA_ALIGNMENT == 0
