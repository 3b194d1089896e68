"""Rounded division of 16-bit floats, and a few operators on bools, integers or float64, raise.

`a // b` and `div(rounding_mode=...)` call library functions that exist only for float32 and
float64. `index_add` and an accumulating `index_put` of bools need an atomic that Triton lacks.
A reducing `scatter` refuses bfloat16, which stops the backward pass of `gather`.
`nan_to_num` asks for the largest float of an integer type, and `vector_norm` refuses float64.

The patch divides in float32, with the same kernel. The other calls go to torch.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, layout, operators
from ..call import Call
from ..dtypes import is_bool, is_half, is_integral
from ..torch_kernels import by_torch

patch = Patch(kind="crash", affects=">=4.2.0")


@patch.probe
def nan_to_num_takes_only_floats(module: ModuleType) -> bool:
    faulty = "if posinf is None: posinf = torch.finfo(A.dtype).max"
    return patch.finds("flag_gems.ops.nan_to_num", "nan_to_num", faulty=faulty)


def has_half(a: Any, b: Any) -> bool:
    return is_half(a) or is_half(b)


def in_float32(call: Call) -> Any:
    import torch

    quotient = call.run({n: call[n].float() for n in (0, 1) if is_half(call[n])})
    return quotient.to(torch.result_type(call[0], call[1]))


def in_place_in_float32(call: Call) -> Any:
    return layout.store(call[0], in_float32(call))


def accumulates_bools(x: Any, indices: Any, values: Any, accumulate: bool) -> bool:
    return accumulate and is_bool(x)


def reduces_bfloat16(x: Any, dim: int, index: Any, source: Any, reduce: Any) -> bool:
    return reduce is not None and dtypes.name(x.dtype) == "bfloat16"


operators.fix(
    patch,
    {
        "div.floor_divide": (has_half, in_float32),
        "div.floor_divide_": (has_half, in_place_in_float32),
        "div.trunc_divide": (has_half, in_float32),
        "div.trunc_divide_": (has_half, in_place_in_float32),
        "index_add.index_add": (is_bool, by_torch("index_add")),
        "index_add.index_add_": (is_bool, by_torch("index_add_")),
        "index_put._index_put_impl_": (accumulates_bools, by_torch("_index_put_impl_")),
        "index_put.index_put": (accumulates_bools, by_torch("index_put")),
        "index_put.index_put_": (accumulates_bools, by_torch("index_put_")),
        "nan_to_num.nan_to_num": (is_integral, by_torch("nan_to_num")),
        "scatter.scatter": (reduces_bfloat16, by_torch("scatter.reduce")),
        "scatter.scatter_": (reduces_bfloat16, by_torch("scatter_.reduce")),
        "vector_norm.vector_norm": (
            lambda x, order, dim, keepdim, dtype: dtypes.name(dtype or x.dtype) == "float64",
            by_torch("linalg_vector_norm"),
        ),
    },
)
operators.fix(
    patch,
    {
        "amin.amin": (lambda x: is_integral(x) or x.element_size() == 8, by_torch("amin")),
        "margin_ranking_loss.margin_ranking_loss": (is_integral, by_torch("margin_ranking_loss")),
    },
    since="5.3.4",
)
