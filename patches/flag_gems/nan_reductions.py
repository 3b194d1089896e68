"""Triton's extrema, except that a NaN wins, as in torch. FlagGems' kernels call these."""

import triton
import triton.language as tl

NO_NAN = tl.constexpr(2**31 - 1)


@triton.jit
def maximum(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return tl.maximum(a, b, propagate_nan=tl.PropagateNan.ALL)


@triton.jit
def minimum(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return tl.minimum(a, b, propagate_nan=tl.PropagateNan.ALL)


@triton.jit
def above(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return (a > b) | ((a != a) & (b == b))


@triton.jit
def below(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return (a < b) | ((a != a) & (b == b))


@triton.jit
def _first_greatest(a: tl.tensor, at_a: tl.tensor, b: tl.tensor, at_b: tl.tensor) -> tl.tensor:
    a_wins = tl.where(at_a < at_b, (a >= b) | (a != a), above(a, b))
    return tl.where(a_wins, a, b), tl.where(a_wins, at_a, at_b)


@triton.jit
def _first_least(a: tl.tensor, at_a: tl.tensor, b: tl.tensor, at_b: tl.tensor) -> tl.tensor:
    a_wins = tl.where(at_a < at_b, (a <= b) | (a != a), below(a, b))
    return tl.where(a_wins, a, b), tl.where(a_wins, at_a, at_b)


@triton.jit
def amax(values: tl.tensor, axis: tl.constexpr = 0) -> tl.tensor:
    if values.dtype.is_floating():
        wide = values if values.dtype.is_fp64() else values.to(tl.float32)
        result = tl.reduce(wide, axis, maximum)
    else:
        result = tl.max(values, axis)
    return result


@triton.jit
def amin(values: tl.tensor, axis: tl.constexpr = 0) -> tl.tensor:
    if values.dtype.is_floating():
        wide = values if values.dtype.is_fp64() else values.to(tl.float32)
        result = tl.reduce(wide, axis, minimum)
    else:
        result = tl.min(values, axis)
    return result


@triton.jit
def max_and_index(
    values: tl.tensor,
    axis: tl.constexpr,
    return_indices: tl.constexpr = True,
    return_indices_tie_break_left: tl.constexpr = True,
) -> tl.tensor:
    """The last two parameters are there so that it can be called as `tl.max` is."""
    wide = values.to(tl.float32) if values.dtype.is_bf16() else values
    return tl.core._reduce_with_indices(wide, axis, _first_greatest)


@triton.jit
def min_and_index(
    values: tl.tensor,
    axis: tl.constexpr,
    return_indices: tl.constexpr = True,
    return_indices_tie_break_left: tl.constexpr = True,
) -> tl.tensor:
    wide = values.to(tl.float32) if values.dtype.is_bf16() else values
    return tl.core._reduce_with_indices(wide, axis, _first_least)


@triton.jit
def argmax(values: tl.tensor, axis: tl.constexpr) -> tl.tensor:
    _, index = max_and_index(values, axis)
    return index


@triton.jit
def argmin(values: tl.tensor, axis: tl.constexpr) -> tl.tensor:
    _, index = min_and_index(values, axis)
    return index


@triton.jit
def none_noted(SIZE: tl.constexpr) -> tl.tensor:
    """For each lane of a tile, the first position at which it met a NaN."""
    return tl.full([SIZE], NO_NAN, tl.int32)


@triton.jit
def note(noted: tl.tensor, values: tl.tensor, positions: tl.tensor) -> tl.tensor:
    return tl.where(values != values, tl.minimum(noted, positions.to(tl.int32)), noted)


@triton.jit
def first_noted_or(noted: tl.tensor, index: tl.tensor) -> tl.tensor:
    first = tl.min(noted, 0)
    return tl.where(first < NO_NAN, first, index)
