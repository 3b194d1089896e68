"""Reductions, scans, norms and indexing raise for a tensor with no dimension or no element.

They divide by a size or by the number of dimensions. An empty batch, or `loss.sum(-1)` of a
scalar, ends in ZeroDivisionError or "Invalid dim".

There is nothing here for a kernel to speed up, so the patch gives these calls to torch. `addmm`
keeps its kernel, and gets its scalar bias as a tensor of one element.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="crash", affects=">=4.2.0")


@patch.probe
def a_scalar_has_no_valid_dimension(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.max", "max_dim", faulty="dim >= -inp.ndim and dim < inp.ndim")


def is_empty(x: Any) -> bool:
    return not x.numel()


def is_scalar(x: Any) -> bool:
    return not x.ndim


def is_either(x: Any) -> bool:
    return not (x.ndim and x.numel())


def is_either_along(x: Any, dim: Any) -> bool:
    """These reduce a scalar well enough when no dimension is named."""
    return x.numel() < 2 and (not x.numel() or (not x.ndim and dim not in (None, [], ())))


def is_either_along_one(x: Any, dim: Any) -> bool:
    return dim is not None and is_either(x)


def is_either_along_some(x: Any, dim: Any) -> bool:
    return isinstance(dim, (list, tuple)) and is_either(x)


def selects_from_either(x: Any, dim: int, index: Any) -> bool:
    return not (x.ndim and x.numel() and index.numel())


def indexes_with_either(x: Any, dim: int, index: Any) -> bool:
    return not (x.ndim and index.ndim and index.numel())


def scatter(name: str) -> operators.Remedy:
    plain, reducing = by_torch(f"{name}.src"), by_torch(f"{name}.reduce")
    return lambda call: (reducing if call[4] else plain)(call)


def quantile() -> operators.Remedy:
    of_number, of_tensor = by_torch("quantile.scalar"), by_torch("quantile")
    return lambda call: (of_number if isinstance(call[1], float) else of_tensor)(call)


SCALAR_BIAS: tuple[operators.Test, operators.Remedy] = (
    is_scalar,
    lambda call: call.run({0: call[0].reshape(1)}),
)

operators.fix(
    patch,
    {
        "addmm.addmm": SCALAR_BIAS,
        "addmm.addmm_out": SCALAR_BIAS,
        "all.all": (is_empty, by_torch("all")),
        "all.all_dim": (is_either_along_one, by_torch("all.dim")),
        "all.all_dims": (is_either_along_some, by_torch("all.dims")),
        "amax.amax": (is_either_along, by_torch("amax")),
        "aminmax.aminmax": (is_either_along, by_torch("aminmax")),
        "any.any": (is_empty, by_torch("any")),
        "any.any_dim": (is_either_along_one, by_torch("any.dim")),
        "any.any_dims": (is_either_along_some, by_torch("any.dims")),
        "argmax.argmax": (is_either_along, by_torch("argmax")),
        "argmin.argmin": (is_either_along, by_torch("argmin")),
        "bmm.bmm": (lambda a, b: not (a.numel() and b.numel()), by_torch("bmm")),
        "count_nonzero.count_nonzero": (is_either_along, by_torch("count_nonzero")),
        "cummax.cummax": (is_either, by_torch("cummax")),
        "cummin.cummin": (is_either, by_torch("cummin")),
        "cumsum.cumsum": (is_either, by_torch("cumsum")),
        "cumsum.cumsum_out": (is_either, by_torch("cumsum.out")),
        "dot.dot": (is_empty, by_torch("dot")),
        "gather.gather": (indexes_with_either, by_torch("gather")),
        "groupnorm.group_norm": (is_empty, by_torch("native_group_norm")),
        "groupnorm.group_norm_backward": (is_empty, by_torch("native_group_norm_backward")),
        "index_add.index_add": (selects_from_either, by_torch("index_add")),
        "index_add.index_add_": (selects_from_either, by_torch("index_add_")),
        "index_select.index_select": (selects_from_either, by_torch("index_select")),
        "layernorm.layer_norm": (is_empty, by_torch("native_layer_norm")),
        "layernorm.layer_norm_backward": (is_empty, by_torch("native_layer_norm_backward")),
        "linspace.linspace": (lambda start, end, steps: steps == 0, by_torch("linspace")),
        "log_softmax.log_softmax": (is_either, by_torch("_log_softmax")),
        "log_softmax.log_softmax_backward": (is_either, by_torch("_log_softmax_backward_data")),
        "max.max_dim": (is_either, by_torch("max.dim")),
        "mean.mean": (is_empty, by_torch("mean")),
        "mean.mean_dim": (is_either_along, by_torch("mean.dim")),
        "min.min_dim": (is_either, by_torch("min.dim")),
        "nonzero.nonzero": (is_empty, by_torch("nonzero")),
        "prod.prod": (is_empty, by_torch("prod")),
        "prod.prod_dim": (is_either, by_torch("prod.dim_int")),
        "quantile.quantile": (lambda x, q, dim: not x.ndim and dim is not None, quantile()),
        "repeat.repeat": (lambda x, sizes: not (sizes and x.numel()), by_torch("repeat")),
        "scatter.scatter": (indexes_with_either, scatter("scatter")),
        "scatter.scatter_": (indexes_with_either, scatter("scatter_")),
        "scatter_add_.scatter_add_": (indexes_with_either, by_torch("scatter_add_")),
        "softmax.softmax": (is_either, by_torch("_softmax")),
        "softmax.softmax_backward": (is_either, by_torch("_softmax_backward_data")),
        "sort.sort_stable": (is_either, by_torch("sort.stable")),
        "std.std": (is_either_along, by_torch("std.correction")),
        "sum.sum": (is_empty, by_torch("sum")),
        "sum.sum_dim": (is_either_along, by_torch("sum.dim_IntList")),
        "sum.sum_dim_out": (is_either_along, by_torch("sum.IntList_out")),
        "tile.tile": (lambda x, dims: not (x.numel() and (x.ndim or dims)), by_torch("tile")),
        "topk.topk": (is_either, by_torch("topk")),
        "unfold_backward.unfold_backward": (
            lambda grad, sizes: not sizes,
            by_torch("unfold_backward"),
        ),
        "var.var": (
            lambda x, dim: x.numel() < 2 and not isinstance(dim, bool) and is_either_along(x, dim),
            by_torch("var.correction"),
        ),
        "var_mean.var_mean": (is_either_along, by_torch("var_mean.correction")),
        "vector_norm.vector_norm": (
            lambda x, order, dim: is_either_along(x, dim),
            by_torch("linalg_vector_norm"),
        ),
    },
)
operators.fix(
    patch,
    {
        "amin.amin": (is_either_along, by_torch("amin")),
        "cumprod.cumprod": (is_either, by_torch("cumprod")),
        "cumprod.cumprod_": (is_either, by_torch("cumprod_")),
        "histc.histc": (is_empty, by_torch("histc")),
        "index_copy_.index_copy": (selects_from_either, by_torch("index_copy")),
        "index_copy_.index_copy_": (selects_from_either, by_torch("index_copy_")),
        "index_reduce.index_reduce_": (is_scalar, by_torch("index_reduce_")),
        "index_select_backward.index_select_backward": (
            is_either,
            by_torch("index_select_backward"),
        ),
        "kthvalue.kthvalue": (is_either, by_torch("kthvalue")),
        "linalg_svdvals.linalg_svdvals": (is_empty, by_torch("linalg_svdvals")),
        "logcumsumexp.logcumsumexp": (is_either, by_torch("logcumsumexp")),
        "logcumsumexp.logcumsumexp_out": (is_either, by_torch("logcumsumexp.out")),
        "logsumexp.logsumexp": (is_either, by_torch("logsumexp")),
        "mode.mode": (is_either, by_torch("mode")),
        "nansum.nansum": (is_either_along, by_torch("nansum")),
        "nonzero_numpy.nonzero_numpy": (is_scalar, by_torch("nonzero_numpy")),
        "pdist.pdist": (lambda x: len(x) < 2, by_torch("pdist")),
        "scatter_add.scatter_add": (indexes_with_either, by_torch("scatter_add")),
        "scatter_add.scatter_add_": (indexes_with_either, by_torch("scatter_add_")),
        "scatter_reduce.scatter_reduce": (indexes_with_either, by_torch("scatter_reduce.two")),
        "scatter_reduce.scatter_reduce_": (indexes_with_either, by_torch("scatter_reduce_.two")),
        "scatter_reduce.scatter_reduce_out": (
            indexes_with_either,
            by_torch("scatter_reduce.two_out"),
        ),
        "svd.svd": (is_empty, by_torch("svd")),
        "transpose.transpose": (is_scalar, by_torch("transpose.int")),
        "triu.triu": (is_empty, by_torch("triu")),
        "unfold.unfold": (is_scalar, by_torch("unfold")),
    },
    since="5.3.4",
)


def broadcasts_either(*tensors: Any) -> bool:
    """torch passes one list, and a direct call may pass each tensor."""
    given = tensors[0] if tensors and isinstance(tensors[0], (list, tuple)) else tensors
    return any(map(is_either if len(given) == 1 else is_empty, given))


def expanded(call: Call) -> Any:
    import torch

    given = call[0] if isinstance(call[0], (list, tuple)) else call.values
    shape = torch.broadcast_shapes(*(each.shape for each in given))
    return [each.expand(shape) for each in given]


BROADCAST = {"broadcast_tensors.broadcast_tensors": (broadcasts_either, expanded)}
operators.fix(patch, BROADCAST, since="5.3.4", fits_signature=False)
