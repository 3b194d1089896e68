"""The short forms of pooling and convolution: no batch, one size for all axes, padding by name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .call import Call


def _is_single(sizes: Any) -> bool:
    return isinstance(sizes, (list, tuple)) and len(sizes) == 1


def _for_each_axis(sizes: Any, axes: int) -> Sequence[int]:
    return [sizes] * axes if isinstance(sizes, int) else list(sizes) * (axes // len(sizes))


def is_short_pool(x: Any, kernel: Any, stride: Any, padding: Any) -> bool:
    return x.ndim == 3 or _is_single(kernel) or _is_single(stride) or _is_single(padding)


def spelled_out(tensors: Sequence[int], sizes: Sequence[int]) -> Callable[[Call], Any]:
    """The remedy for a pool that has its tensors and its sizes in these places."""

    def pool(call: Call) -> Any:
        changes = {n: call[n][0] for n in sizes if _is_single(call[n])}
        if call[0].ndim != 3:
            return call.run(changes)
        result = call.run(changes | {n: call[n].unsqueeze(0) for n in tensors})
        return tuple(each[0] for each in result) if isinstance(result, tuple) else result[0]

    return pool


def unbatched(rank: int, tensors: Sequence[int]) -> tuple[Any, Callable[[Call], Any]]:
    """The row for an operator that wants this rank, and has its tensors in these places."""
    return (
        lambda x: x.ndim == rank - 1,
        lambda call: call.run({n: call[n].unsqueeze(0) for n in tensors})[0],
    )


def is_short_convolution(x: Any, weight: Any, bias: Any, stride: Any, pad: Any, gap: Any) -> bool:
    rank = weight.ndim
    if x.ndim == rank - 1:
        return True
    if pad == "same" and rank < 5:
        # Below three dimensions FlagGems takes a stride only as a number, and pads all axes alike.
        is_oblong = rank == 4 and (gap != 1 or weight.shape[2] != weight.shape[3])
        return bool(stride != 1 or is_oblong)
    return rank > 3 and (_is_single(stride) or _is_single(pad) or _is_single(gap))


def convolve(call: Call) -> Any:
    x, weight, _, stride, padding, dilation = call.values[:6]
    axes = weight.ndim - 2
    stride, dilation = _for_each_axis(stride, axes), _for_each_axis(dilation, axes)
    crop: list[slice] = []
    if padding == "same" and set(stride) == {1}:
        # Where the total is odd, torch pads the far side by one more.
        totals = [gap * (size - 1) for gap, size in zip(dilation, weight.shape[2:], strict=True)]
        padding = [(total + 1) // 2 for total in totals]
        crop = [slice(total % 2, None) for total in totals]
    elif not isinstance(padding, str):
        padding = _for_each_axis(padding, axes)
    batched = x.ndim == weight.ndim
    result = call.run({0: x if batched else x.unsqueeze(0), 3: stride, 4: padding, 5: dilation})
    return result[(slice(None) if batched else 0, slice(None), *crop)].contiguous()
