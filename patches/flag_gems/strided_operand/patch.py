"""`dot`, `var`, `topk`, `argmax` and others give wrong numbers for a slice or a transpose.

Their kernels read an operand as consecutive elements, whatever its strides. Gradients are often
expanded or transposed, so the backward passes of slicing, `embedding` and `index_select` are hit.

The patch hands the same kernel a contiguous copy. An operand that the kernel already reads right
is not copied: a transpose that is reduced to one number, for example.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import operators
from ..call import Call
from ..layout import has_gaps, is_dense, is_scattered

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def whole_tensor_minimum_ignores_strides(module: ModuleType) -> bool:
    text = patch.source("flag_gems.ops.min", "min")
    if "min_kernel_1[" in text and "contiguous" not in text:
        return True
    raise CannotTell("min has changed, which says nothing of the other operators")


def copied(*places: int) -> operators.Remedy:
    def with_contiguous_copies(call: Call) -> Any:
        return call.run({n: call[n].contiguous() for n in places if is_scattered(call[n])})

    return with_contiguous_copies


def any_scattered(*tensors: Any) -> bool:
    return any(map(is_scattered, tensors))


def reduces_all_with_gaps(x: Any, dim: Any) -> bool:
    if x.is_contiguous() or is_dense(x):
        return False
    # torch's `var(x, unbiased)` arrives with a bool in the place of `dim`.
    return isinstance(dim, bool) or not dim or len(dim) == x.ndim


# These don't mind the order of the elements, only gaps and repeats.
GAPS = has_gaps, copied(0)
GAPS_IF_ALL_REDUCED = reduces_all_with_gaps, copied(0)
FIRST = is_scattered, copied(0)
FIRST_TWO = lambda x, y: not (x.is_contiguous() and y.is_contiguous()), copied(0, 1)
SECOND = lambda x, y: hasattr(y, "stride") and not y.is_contiguous(), copied(1)
FLAT_INDEX = lambda x, dim: dim is None and not x.is_contiguous(), copied(0)
BIAS = lambda x, weight, bias: is_scattered(bias), copied(2)

operators.fix(
    patch,
    {
        "_is_all_true._is_all_true": GAPS,
        "all.all": GAPS,
        "amax.amax": (lambda x, dim: not dim and has_gaps(x), copied(0)),
        "aminmax.aminmax": (lambda x, dim: dim is None and has_gaps(x), copied(0)),
        "any.any": GAPS,
        "argmax.argmax": FLAT_INDEX,
        "argmin.argmin": FLAT_INDEX,
        "batch_norm.batch_norm": (lambda x, w, b: is_scattered(w) or is_scattered(b), copied(1, 2)),
        "batch_norm.batch_norm_backward": (lambda grad, x, w: is_scattered(w), copied(2)),
        "conv2d.conv2d": BIAS,
        "conv3d.conv3d": BIAS,
        "dot.dot": FIRST_TWO,
        "embedding.embedding_backward": FIRST_TWO,
        "hardsigmoid.hardsigmoid": GAPS,
        "hardsigmoid.hardsigmoid_out": FIRST,
        "index_add.index_add": (lambda x, dim, i, src: any_scattered(x, i, src), copied(0, 2, 3)),
        "index_add.index_add_": (lambda x, dim, i, src: any_scattered(i, src), copied(2, 3)),
        "index_select.index_select": (lambda x, dim, index: not index.is_contiguous(), copied(2)),
        "log_softmax.log_softmax_backward": SECOND,
        "logit.logit": (lambda x: not x.is_contiguous() and is_dense(x), copied(0)),
        "min.min": GAPS,
        "prod.prod": GAPS,
        "quantile.quantile": SECOND,
        "repeat_interleave.repeat_interleave_tensor": FIRST,
        "round.round": FIRST,
        "round.round_out": FIRST,
        "scatter.scatter": GAPS,
        "select_scatter.select_scatter": FIRST,
        "slice_backward.slice_backward": FIRST,
        "slice_scatter.slice_scatter": FIRST,
        "softmax.softmax_backward": SECOND,
        "sum.sum_out": GAPS,
        "topk.topk": FIRST,
        "unfold_backward.unfold_backward": FIRST,
        "var.var": GAPS_IF_ALL_REDUCED,
        "var_mean.var_mean": GAPS_IF_ALL_REDUCED,
    },
)
operators.fix(
    patch,
    {
        "amin.amin": (lambda x, dim: not dim and has_gaps(x), copied(0)),
        "bucketize.bucketize": FIRST,
        "conv_transpose1d.conv_transpose1d": BIAS,
        "digamma_.digamma": FIRST,
        "index_copy_.index_copy": (
            lambda x, dim, i, src: any_scattered(x, i, src),
            copied(0, 2, 3),
        ),
        "index_copy_.index_copy_": (lambda x, dim, i, src: any_scattered(i, src), copied(2, 3)),
        "index_select_backward.index_select_backward": (
            lambda grad, sizes, dim, index: not index.is_contiguous(),
            copied(3),
        ),
        "lu_unpack.lu_unpack": FIRST_TWO,
        "max_pool2d_with_indices.max_pool2d_backward": SECOND,
        "mse_loss_backward.mse_loss_backward": (
            lambda grad, x, target: any_scattered(grad, x, target),
            copied(0, 1, 2),
        ),
        "replication_pad2d.replication_pad2d": FIRST,
        "scatter_add.scatter_add_0": (
            lambda x, dim, index, source: x.ndim == 2 and any_scattered(index, source),
            copied(2, 3),
        ),
        "softmax.softmax": (lambda x: not x.is_contiguous() and is_dense(x), copied(0)),
    },
    since="5.3.4",
)
