"""`x[:, 1].zero_()` clears other elements, and so do more in-place and `out=` operators.

Their kernels write consecutive elements, whatever the strides of the target. Others refuse such a
target, or pass it on to torch's operator, which is FlagGems again, until the recursion limit.

The patch runs the same kernel on a contiguous copy, and copies the result into the caller's tensor.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import layout, operators
from ..call import Call
from ..layout import has_gaps, is_scattered

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def cumsum_ignores_the_strides_of_out(module: ModuleType) -> bool:
    text = patch.source("flag_gems.ops.cumsum", "cumsum_wrapper")
    if "scan_then_fan(inp,out," in text and "out.is_contiguous" not in text:
        return True
    raise CannotTell("cumsum has changed, which says nothing of the other operators")


def written(*places: int) -> operators.Remedy:
    def through_contiguous_copies(call: Call) -> Any:
        copies = {n: layout.row_major_copy(call[n]) for n in places if is_scattered(call[n])}
        result = call.run(copies)
        for place, copy in copies.items():
            target = call[place]
            layout.store(target if target.shape == copy.shape else target.resize_(copy.shape), copy)
            result = target if result is copy else result
        return result

    return through_contiguous_copies


def zero_each_element(call: Call) -> Any:
    return layout.spread(call.run({0: call[0].new_empty(())}), call[0])


IN_PLACE = is_scattered, written(0)

operators.fix(
    patch,
    {
        "arcsinh_.arcsinh_": IN_PLACE,
        "arctanh_.arctanh_": IN_PLACE,
        "batch_norm.batch_norm": (
            lambda x, weight, bias, mean, var: is_scattered(mean) or is_scattered(var),
            written(3, 4),
        ),
        "bernoulli_.bernoulli_": (has_gaps, written(0)),
        "cumsum.cumsum_out": (lambda x, dim, dtype, out: is_scattered(out), written(3)),
        "floor_.floor_": IN_PLACE,
        "hardsigmoid.hardsigmoid_out": (lambda x, out: is_scattered(out), written(1)),
        "i0_.i0_": IN_PLACE,
        "index_add.index_add_": IN_PLACE,
        "log1p_.log1p_": IN_PLACE,
        "masked_scatter.masked_scatter_": IN_PLACE,
        "round.round_": IN_PLACE,
        "round.round_out": (lambda x, decimals, out: is_scattered(out), written(2)),
        "selu_.selu_": IN_PLACE,
        "sgn_.sgn_": IN_PLACE,
        "sinh_.sinh_": IN_PLACE,
        "sum.sum_dim_out": (lambda x, dim, keep, dtype, out: is_scattered(out), written(4)),
        "uniform.uniform_": (has_gaps, written(0)),
        "zeros.zero_": (has_gaps, zero_each_element),
    },
)
operators.fix(
    patch,
    {
        "baddbmm.baddbmm_out": (lambda x, a, b, beta, alpha, out: is_scattered(out), written(5)),
        "cat.cat_out": (lambda parts, dim, out: is_scattered(out), written(2)),
        "index_copy_.index_copy_": IN_PLACE,
        "leaky_relu.leaky_relu_": IN_PLACE,
        "leaky_relu.leaky_relu_out": (lambda x, slope, out: is_scattered(out), written(2)),
        "logcumsumexp.logcumsumexp_out": (lambda x, dim, dtype, out: is_scattered(out), written(3)),
        "scatter_add.scatter_add_0": (lambda x: x.ndim == 2 and is_scattered(x), written(0)),
    },
    since="5.3.4",
)
