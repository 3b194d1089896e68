"""`topk` along another dimension, `var(x, False)`, `padding="same"` and other calls of torch fail.

FlagGems' replacements take only some of the arguments that torch's operators take. Most of the
others raise. Some give a wrong result: negative circular padding, the gradient of `x[:, index]`,
`padding="same"` with an oblong kernel, an `out=` that has yet to be resized, and the
`memory_format` of `zeros_like`.

The patch restates the call in a form that the same kernel takes. Only where there is none, as for
`unique_consecutive(dim=...)` or `rms_norm` without a weight, does it go to torch. So does
`igammac_` in git v5.3.4, whose kernel stops its series after twenty terms.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, operators, windows
from ..call import Call
from ..layout import row_major_copy
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def topk_takes_only_the_last_dimension(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.topk", "topk", faulty="assert dim == x.ndim - 1")


def topk_along_last(call: Call) -> Any:
    dim = call[2]
    found = call.run({0: call[0].movedim(dim, -1).contiguous(), 2: -1})
    return tuple(each.movedim(-1, dim).contiguous() for each in found)


def var_of_all(call: Call) -> Any:
    """torch's `var(x, unbiased)`, or an empty list of dimensions, which means all of them."""
    return call.run({1: None, 2: int(call[1])} if isinstance(call[1], bool) else {1: None})


def has_unusual_bounds(x: Any, source: Any, dim: int, start: Any, end: Any) -> bool:
    size = x.shape[dim]
    return not 0 <= (start or 0) < (size if end is None else end) <= size


def slice_within_bounds(call: Call) -> Any:
    x, source, dim, start, end = call.values[:5]
    start, end, _ = slice(start, end).indices(x.shape[dim])
    return call.run({3: start, 4: end}) if start < end or source.numel() else x.clone()


def with_input_gradient(call: Call) -> Any:
    return None, *call.run({9: [True, *call[9][1:]]})[1:]


def with_shaped_weight_gradient(call: Call) -> Any:
    of_x, of_weight = call.run({})
    return of_x, of_weight.view(call[3])


def leaves_the_device(x: Any, device: Any) -> bool:
    return device is not None and not x.is_cpu and str(device).startswith("cpu")


def is_unlike(x: Any, dtype: Any, layout: Any, device: Any, pinned: Any, order: Any) -> bool:
    """torch's own kernels ask for contiguous zeros like a transposed tensor, and rely on it."""
    if device is not None and leaves_the_device(x, device):
        return True
    if order is None or dtypes.name(order) == "preserve_format":
        return False
    return not x.is_contiguous(memory_format=order)


def resized(place: int, shape: Callable[[Call], Any]) -> operators.Remedy:
    return lambda call: call.run({place: call[place].resize_(shape(call))})


def differs(out: Any, shape: Any) -> bool:
    return out is not None and out.shape != shape


def of_input(call: Call) -> Any:
    return call[0].shape


def with_bounds_of_the_data(call: Call) -> Any:
    """For equal bounds torch takes the data's, and widens those by one if they are equal too."""
    low, high = call[0].min().item(), call[0].max().item()
    return call.run({2: low - (low == high), 3: high + (low == high)})


def is_called_by_torch(x: Any, at: Any, kernel: Any, stride: Any, pad: Any, size: Any) -> bool:
    """torch passes the size of the result, as a list, where `max_unpool3d` expects the kernel's."""
    return size is None and isinstance(kernel, list) and isinstance(pad, list)


def unpooled_to_size(call: Call) -> Any:
    batched = {n: call[n].unsqueeze(0) for n in (0, 1) if call[n].ndim == 4}
    result = call.run(batched | {5: call[2]})
    return result[0] if batched else result


def has_no_unfolding_kernel(x: Any, dim: int) -> bool:
    return not (x.ndim in (2, 3) and dim % x.ndim and x.is_contiguous())


operators.fix(
    patch,
    {
        "addmm.addmm_out": (
            lambda bias, a, b, beta, alpha, out: differs(out, (a.shape[0], b.shape[1])),
            resized(5, lambda call: (call[1].shape[0], call[2].shape[1])),
        ),
        "avg_pool2d.avg_pool2d": (windows.is_short_pool, windows.spelled_out([0], [1, 2, 3])),
        "avg_pool2d.avg_pool2d_backward": (
            lambda grad, x, kernel, stride, pad: windows.is_short_pool(x, kernel, stride, pad),
            windows.spelled_out([0, 1], [2, 3, 4]),
        ),
        "batch_norm.batch_norm_backward": (
            lambda grad, x, weight, m, v, mean, scale, train, eps, wanted: not wanted[0],
            with_input_gradient,
        ),
        "conv1d.conv1d": (windows.is_short_convolution, windows.convolve),
        "conv2d.conv2d": (windows.is_short_convolution, windows.convolve),
        "conv3d.conv3d": (windows.is_short_convolution, windows.convolve),
        "count_nonzero.count_nonzero": (
            lambda x, dim: dim is not None and -x.ndim <= dim < 0,
            lambda call: call.run({1: call[1] + call[0].ndim}),
        ),
        "cumsum.cumsum_out": (
            lambda x, dim, dtype, out: differs(out, x.shape),
            resized(3, of_input),
        ),
        "embedding.embedding": (
            lambda weight, indices, padding, scale, sparse: sparse,
            lambda call: call.run({4: False}),
        ),
        "embedding.embedding_backward": (
            lambda grad, indices, count, padding, scale, sparse: sparse,
            by_torch("embedding_backward"),
        ),
        "full_like.full_like": (
            lambda x, value, dtype, layout, device: leaves_the_device(x, device),
            by_torch("full_like"),
        ),
        "hardsigmoid.hardsigmoid_out": (lambda x, out: differs(out, x.shape), resized(1, of_input)),
        "index_put._index_put_impl_": (
            lambda x, indices: any(index is None for index in indices),
            by_torch("_index_put_impl_"),
        ),
        "max_pool2d_with_indices.max_pool2d_with_indices": (
            windows.is_short_pool,
            windows.spelled_out([0], [1, 2, 3, 4]),
        ),
        "mean.mean_dim": (lambda x, dim: dim is None, lambda call: call.run({1: []})),
        "mm.mm_out": (
            lambda a, b, out: differs(out, (a.shape[0], b.shape[1])),
            resized(2, lambda call: (call[0].shape[0], call[1].shape[1])),
        ),
        "ones_like.ones_like": (is_unlike, by_torch("ones_like")),
        "pad.pad": (
            lambda x, pad, mode: mode == "circular" and min(pad, default=0) < 0,
            by_torch("pad"),
        ),
        "rms_norm.rms_norm_backward": (
            lambda grad, x, scale, shape: len(shape) > 1,
            with_shaped_weight_gradient,
        ),
        "round.round_out": (lambda x, decimals, out: differs(out, x.shape), resized(2, of_input)),
        "select_backward.select_backward": (
            lambda grad, sizes, dim, index: index < 0,
            lambda call: call.run({3: call[3] + call[1][call[2]]}),
        ),
        "slice_scatter.slice_scatter": (has_unusual_bounds, slice_within_bounds),
        "sum.sum_dim_out": (lambda x, dim: not dim, by_torch("sum.IntList_out")),
        "topk.topk": (lambda x, k, dim: dim != -1 and dim != x.ndim - 1, topk_along_last),
        "unique_consecutive.unique_consecutive": (
            lambda x, inverse, counts, dim: dim is not None,
            by_torch("unique_consecutive"),
        ),
        "var.var": (lambda x, dim: dim is True or (dim is not None and not dim), var_of_all),
        "var_mean.var_mean": (lambda x, dim: dim in ([], ()), var_of_all),
        "zeros_like.zeros_like": (is_unlike, by_torch("zeros_like")),
    },
)
operators.fix(
    patch,
    {
        "rms_norm.rms_norm": (lambda x, shape, weight: weight is None, by_torch("rms_norm")),
        "var.var_dim": (
            lambda x, dim, unbiased: isinstance(unbiased, bool),
            lambda call: call.run({2: int(call[2])}),
        ),
    },
    fits_signature=False,
)
operators.fix(
    patch,
    {
        "_adaptive_avg_pool2d_backward._adaptive_avg_pool2d_backward": windows.unbatched(4, [0, 1]),
        "adaptive_avg_pool2d.adaptive_avg_pool2d": windows.unbatched(4, [0]),
        "conv_transpose1d.conv_transpose1d": windows.unbatched(3, [0]),
        "diff.diff": (lambda x, n: n == 0, lambda call: call[0].clone()),
        "histc.histc": (
            lambda x, bins, low, high: low == high and x.numel(),
            with_bounds_of_the_data,
        ),
        "igammac_.igammac_": (lambda x: x.numel(), by_torch("igammac_")),
        "max_pool2d_with_indices.max_pool2d_with_indices_backward": (
            lambda grad, x, kernel, stride, pad: windows.is_short_pool(x, kernel, stride, pad),
            windows.spelled_out([0, 1, 7], [2, 3, 4, 5]),
        ),
        "max_unpool3d.max_unpool3d": (is_called_by_torch, unpooled_to_size),
        "new_full.new_full": (
            lambda x, size, value, dtype, layout, device: leaves_the_device(x, device),
            by_torch("new_full"),
        ),
        "new_ones.new_ones": (
            lambda x, size, dtype, layout, device: leaves_the_device(x, device),
            by_torch("new_ones"),
        ),
        "reflection_pad3d_backward.reflection_pad3d_backward": windows.unbatched(5, [0, 1]),
        "renorm.renorm": (lambda x, order: order == float("inf"), by_torch("renorm")),
        "renorm_.renorm_": (lambda x, order: order == float("inf"), by_torch("renorm_")),
        "replication_pad2d.replication_pad2d": (
            lambda x, pad: min(pad) < 0,
            by_torch("replication_pad2d"),
        ),
        "resize_as.resize_as_": (
            lambda x, other: x.numel() != other.numel(),
            by_torch("resize_as_"),
        ),
        "rot90.rot90": (
            lambda x, turns, dims: x.ndim != 2 or list(dims) != [0, 1],
            by_torch("rot90"),
        ),
        "unfold_copy.unfold_copy": (
            has_no_unfolding_kernel,
            lambda call: row_major_copy(call[0].unfold(*call.values[1:])),
        ),
    },
    since="5.3.4",
)
