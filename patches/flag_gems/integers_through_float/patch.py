"""`pow`, `prod`, `topk`, `linspace` and `logspace` of integers are rounded to float32 on the way.

Their kernels convert every value to float32, so `7 ** 9` is off by one, a product neither wraps
nor becomes int64, and `topk` returns indices beyond its input. `arange` with an int32 result does
not truncate fractional bounds first.

These kernels have no integer arithmetic, so the patch gives calls with an integer result to torch.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, operators
from ..dtypes import is_integer_type, is_integral
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def pow_computes_in_float32(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.pow", "pow_func", faulty="_pow(x.to(tl.float32),")


def are_integers(x: Any, y: Any) -> bool:
    return is_integral(x) and (isinstance(y, int) or (hasattr(y, "dtype") and is_integral(y)))


def has_integer_result(x: Any, dtype: Any) -> bool:
    return not (dtype or x.dtype).is_floating_point and is_integer_type(dtype or x.dtype)


def has_fractional_bounds(start: Any, end: Any, step: Any, dtype: Any) -> bool:
    return dtypes.name(dtype) in dtypes.NARROW and dtypes.any_float(start, end, step)


def averages_integers(x: Any, dim: int, index: Any, source: Any, reduce: str) -> bool:
    return reduce == "mean" and is_integral(x)


operators.fix(
    patch,
    {
        "arange.arange_start": (has_fractional_bounds, by_torch("arange.start_step")),
        "linspace.linspace": (lambda a, b, n, dtype: is_integer_type(dtype), by_torch("linspace")),
        "logspace.logspace": (
            lambda start, end, steps, base, dtype: is_integer_type(dtype),
            by_torch("logspace"),
        ),
        "pow.pow_scalar": (lambda base, x: are_integers(x, base), by_torch("pow.Scalar")),
        "pow.pow_tensor_scalar": (are_integers, by_torch("pow.Tensor_Scalar")),
        "pow.pow_tensor_scalar_": (are_integers, by_torch("pow_.Scalar")),
        "pow.pow_tensor_tensor": (are_integers, by_torch("pow.Tensor_Tensor")),
        "pow.pow_tensor_tensor_": (are_integers, by_torch("pow_.Tensor")),
        "prod.prod": (has_integer_result, by_torch("prod")),
        "prod.prod_dim": (
            lambda x, dim, keepdim, dtype: has_integer_result(x, dtype),
            by_torch("prod.dim_int"),
        ),
        "topk.topk": (is_integral, by_torch("topk")),
    },
)
operators.fix(
    patch,
    {
        "scatter_reduce.scatter_reduce": (averages_integers, by_torch("scatter_reduce.two")),
        "scatter_reduce.scatter_reduce_": (averages_integers, by_torch("scatter_reduce_.two")),
        "scatter_reduce.scatter_reduce_out": (
            averages_integers,
            by_torch("scatter_reduce.two_out"),
        ),
    },
    since="5.3.4",
)
