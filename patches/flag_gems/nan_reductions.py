"""Triton's extrema, except that a NaN wins, as in torch. FlagGems' kernels call these."""

import triton
import triton.language as tl

NOWHERE = tl.constexpr(2**31 - 1)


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
) -> tl.tensor:
    """The parameters that it ignores let it be called as `tl.max` is. So with the next three."""
    wide = values.to(tl.float32) if values.dtype.is_bf16() else values
    return tl.core._reduce_with_indices(wide, axis, _first_greatest)


@triton.jit
def min_and_index(
    values: tl.tensor,
    axis: tl.constexpr,
    return_indices: tl.constexpr = True,
) -> tl.tensor:
    wide = values.to(tl.float32) if values.dtype.is_bf16() else values
    return tl.core._reduce_with_indices(wide, axis, _first_least)


@triton.jit
def _first_place_of(best: tl.tensor, values: tl.tensor, axis: tl.constexpr) -> tl.tensor:
    places = tl.arange(0, values.shape[axis])
    for other in tl.static_range(len(values.shape)):
        if other != axis:
            places = tl.expand_dims(places, other)
    is_best = (values == tl.expand_dims(best, axis)) | (values != values)
    return tl.min(tl.where(is_best, places, NOWHERE), axis)


@triton.jit
def locate_max(
    values: tl.tensor,
    axis: tl.constexpr,
    return_indices: tl.constexpr = True,
    return_indices_tie_break_left: tl.constexpr = True,
) -> tl.tensor:
    """Faster than `max_and_index`, but a zero may have the sign of a later one."""
    best = amax(values, axis)
    place = _first_place_of(best, values, axis)
    return best if values.dtype.is_bf16() else best.to(values.dtype), place


@triton.jit
def locate_min(
    values: tl.tensor,
    axis: tl.constexpr,
    return_indices: tl.constexpr = True,
    return_indices_tie_break_left: tl.constexpr = True,
) -> tl.tensor:
    best = amin(values, axis)
    place = _first_place_of(best, values, axis)
    return best if values.dtype.is_bf16() else best.to(values.dtype), place


@triton.jit
def argmax(values: tl.tensor, axis: tl.constexpr) -> tl.tensor:
    return _first_place_of(amax(values, axis), values, axis)


@triton.jit
def argmin(values: tl.tensor, axis: tl.constexpr) -> tl.tensor:
    return _first_place_of(amin(values, axis), values, axis)


@triton.jit
def none_noted(SIZE: tl.constexpr) -> tl.tensor:
    """For each lane of a tile, the first position at which it met a NaN."""
    return tl.full([SIZE], NOWHERE, tl.int32)


@triton.jit
def note(noted: tl.tensor, values: tl.tensor, positions: tl.tensor) -> tl.tensor:
    return tl.where(values != values, tl.minimum(noted, positions.to(tl.int32)), noted)


@triton.jit
def first_noted_or(noted: tl.tensor, index: tl.tensor) -> tl.tensor:
    first = tl.min(noted, 0)
    return tl.where(first < NOWHERE, first, index)
