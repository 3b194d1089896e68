"""`log`, `erf` and `atan2` of integers are truncated, and `sum` of int32 stays int32 and overflows.

These operators give their result the dtype of their input, where torch promotes it. `arange` is
int64 whatever its bounds, `bincount` keeps the dtype of its weights, and a bool tensor that is
filled with 6 holds that byte.

The patch converts the input, or names the result's dtype, and runs the same kernel.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, operators
from ..call import Call
from ..dtypes import is_bool, is_integral

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def log_does_not_promote_integers(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.log", faulty='promotion_methods=[(0, "COMPLEX_TO_FLOAT")]')


def as_floats(*places: int) -> operators.Remedy:
    def converted(call: Call) -> Any:
        import torch

        return call.run({n: call[n].to(torch.get_default_dtype()) for n in places})

    return converted


def as_int64(call: Call) -> Any:
    return call.run({0: call[0].long()})


def sums_narrow_integers(x: Any, dtype: Any) -> bool:
    return dtypes.name(x.dtype) in dtypes.NARROW and dtypes.name(dtype) in ("None", "int64")


def sums_narrow_integers_along(x: Any, dim: Any, keepdim: bool, dtype: Any) -> bool:
    return not x.dtype.is_floating_point and sums_narrow_integers(x, dtype)


def arange_of_floats(call: Call) -> Any:
    import torch

    return call.run({3: torch.get_default_dtype()})


def scan_of_bools(call: Call) -> Any:
    values, indices = call.run({0: call[0].int()})
    return values.bool(), indices


def has_other_weights(x: Any, weights: Any) -> bool:
    return weights is not None and dtypes.name(weights.dtype) not in ("float32", "float64")


def fills_bools_with_number(like: Any, value: Any, dtype: Any) -> bool:
    return value not in (0, 1) and dtypes.name(dtype or getattr(like, "dtype", None)) == "bool"


def with_truth_value(place: int) -> operators.Remedy:
    return lambda call: call.run({place: bool(call[place])})


TO_FLOAT = is_integral, as_floats(0)
BOTH_TO_FLOAT = lambda x, y: is_integral(x) and is_integral(y), as_floats(0, 1)
SUM_ALONG = sums_narrow_integers_along, as_int64
COUNT_IN_FLOAT64 = has_other_weights, lambda call: call.run({1: call[1].double()})
MASKED_FILL = lambda x, mask, value: is_bool(x) and value not in (0, 1), with_truth_value(2)

operators.fix(
    patch,
    {
        "arange.arange_start": (
            lambda start, end, step, dtype: dtype is None and dtypes.any_float(start, end, step),
            arange_of_floats,
        ),
        "atan2.atan2": BOTH_TO_FLOAT,
        "cummax.cummax": (is_bool, scan_of_bools),
        "cummin.cummin": (is_bool, scan_of_bools),
        "erf.erf": TO_FLOAT,
        "full.full": (fills_bools_with_number, with_truth_value(1)),
        "full_like.full_like": (fills_bools_with_number, with_truth_value(1)),
        "log.log": TO_FLOAT,
        "logit.logit": TO_FLOAT,
        "masked_fill.masked_fill": MASKED_FILL,
        "masked_fill.masked_fill_": MASKED_FILL,
        "square.square": (is_bool, as_int64),
        "sum.sum": (sums_narrow_integers, as_int64),
        "sum.sum_dim": SUM_ALONG,
        "sum.sum_dim_out": SUM_ALONG,
    },
)
operators.fix(patch, {"bincount.bincount": COUNT_IN_FLOAT64}, folder="fused")
operators.fix(
    patch,
    {
        "acosh.acosh": TO_FLOAT,
        "atanh.atanh": TO_FLOAT,
        "bincount.bincount": COUNT_IN_FLOAT64,
        "digamma_.digamma": TO_FLOAT,
        "erfinv_.erfinv": TO_FLOAT,
        "log1p.log1p": TO_FLOAT,
        "log2.log2": TO_FLOAT,
        "logsumexp.logsumexp": TO_FLOAT,
        "nansum.nansum": SUM_ALONG,
        "pairwise_distance.pairwise_distance": BOTH_TO_FLOAT,
        "rad2deg.rad2deg": TO_FLOAT,
    },
    since="5.3.4",
)
