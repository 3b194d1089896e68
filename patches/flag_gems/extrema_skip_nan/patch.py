"""`amax`, `max`, `min`, `argmax` and `argmin` pass over a NaN, where torch returns it or its place.

Triton's reductions ignore NaN, or let the order of the comparisons decide. So a check such as
`grad.abs().max().isfinite()` passes on a diverged run. `clamp`, `maximum`, `minimum` and the
maximum norm have the same fault, and in git v5.3.4 so have `amin` and `logsumexp`.

The patch has the same kernels reduce with comparisons under which the first NaN wins. Results for
inputs without a NaN don't move.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import operators
from ..dtypes import has_nan

patch = Patch(kind="wrong-result", affects=">=4.2.0")

LATER_FILES = "amin", "aminmax", "digamma_", "igamma_", "logsumexp"


def reductions() -> ModuleType:
    from .. import nan_reductions

    return nan_reductions


def edit(file: str, kernel: str | None, old: str, new: str, **options: Any) -> None:
    patch.edit(f"flag_gems.ops.{file}", old, new, kernel, optional=file in LATER_FILES, **options)


IMPORT = "import triton.language as tl"
for file in "amax", "amin", "aminmax", "argmax", "argmin", "logsumexp", "max", "min", "vector_norm":
    edit(file, None, IMPORT, f"{IMPORT}; _nan = _reductions()", names={"_reductions": reductions})

for stage in "_1", "_2", "":
    edit("amax", f"amax_kernel{stage}", "tl.max(", "_nan.amax(")
    edit("amin", f"amin_kernel{stage}", "tl.min(", "_nan.amin(")
    edit("aminmax", f"aminmax_kernel{stage}", "tl.max(", "_nan.amax(")
    edit("aminmax", f"aminmax_kernel{stage}", "tl.min(", "_nan.amin(")
edit("amax", "amax_kernel", "tl.maximum(", "_nan.maximum(")
edit("amin", "amin_kernel", "tl.minimum(", "_nan.minimum(")
edit("aminmax", "aminmax_kernel", "tl.maximum(", "_nan.maximum(")
edit("aminmax", "aminmax_kernel", "tl.minimum(", "_nan.minimum(")

for end in "max", "min":
    for stage in "_1", "_2", "":
        edit("vector_norm", f"{end}_norm_kernel{stage}", f"tl.{end}(", f"_nan.a{end}(")
    edit("vector_norm", f"{end}_norm_kernel", f"tl.{end}imum(", f"_nan.{end}imum(")
    edit(end, f"{end}_kernel_1", f"tl.{end}(", f"_nan.a{end}(")
    edit(end, f"{end}_kernel_2", f"tl.{end}(", f"_nan.a{end}(")
    edit(end, f"{end}_kernel", f"tl.{end}(", f"_nan.{end}_and_index(")
    edit(f"arg{end}", f"arg{end}_kernel_1", f"tl.{end}(", f"_nan.locate_{end}(")
    edit(f"arg{end}", f"arg{end}_kernel_2", f"tl.arg{end}(", f"_nan.arg{end}(")
edit("max", "max_kernel", "max_value > result_value", "_nan.above(max_value, result_value)")
edit("min", "min_kernel", "local_min < min_values", "_nan.below(local_min, min_values)")

for kernel, so_far in {
    "argmin_kernel": "min_values",
    "argmin_kernel_opt_k1": "min_vals",
    "argmin_split_K_kernel_merged": "global_min",
}.items():
    edit("argmin", kernel, "tl.min(", "_nan.locate_min(")
    edit("argmin", kernel, f"local_min < {so_far}", f"_nan.below(local_min, {so_far})")


def with_fewer_long_rows(heuristics: dict[str, Any]) -> dict[str, Any]:
    """`locate_min` holds a tile for two passes, and eight long rows don't fit the registers."""
    return heuristics | {"BLOCK_M": lambda at: 2 if at["N"] > 2048 else heuristics["BLOCK_M"](at)}


TILE = 'runtime.get_heuristic_config("argmin")'
edit(
    "argmin", "argmin_kernel_opt_k1", TILE, f"_rows({TILE})", names={"_rows": with_fewer_long_rows}
)

# These two kernels repeat their lines for one tile and for many, so some anchors are indented.
INNER, OUTER, LOOP = "argmax_kernel_inner", "argmax_kernel_non_inner", " " * 12
for kernel in INNER, OUTER:
    edit("argmax", kernel, "_ptrs, local_argmax", "_ptrs, _nan.argmax(inp_vals, 0)")
PAIR = f"{LOOP}local_max, local_argmax = "
edit("argmax", OUTER, f"{PAIR}tl.max(", f"{PAIR}_nan.locate_max(")
edit("argmax", OUTER, "local_max > max_values", "_nan.above(local_max, max_values)")
edit("argmax", INNER, "argmax_values = 0", "argmax_values = 0; nans = _nan.none_noted(TILE_N)")
for load in "tl.load(inp_ptrs)", f"{LOOP}inp_vals = tl.load(inp_ptrs, mask=mask, other=min_value)":
    edit("argmax", INNER, load, f"{load}; nans = _nan.note(nans, inp_vals, n_offset)")
edit("argmax", INNER, "_ptrs, argmax_values", "_ptrs, _nan.first_noted_or(nans, argmax_values)")

# The generator copies a pointwise function's text into another file, where `_nan` is unknown.
NAN_WINS = ", propagate_nan=tl.PropagateNan.ALL)"
for end in "maximum", "minimum":
    edit(end, f"{end}_kernel", f"tl.{end}(X, Y)", f"tl.{end}(X, Y{NAN_WINS}")
for kind in "", "_tensor":
    edit("clamp", f"clamp_func{kind}", "float32)))", f"float32){NAN_WINS}{NAN_WINS}")
    for bound in "min", "max":
        edit("clamp", f"clamp_func_{bound}{kind}", "float32))", f"float32){NAN_WINS}")

# `logsumexp` subtracts the maximum, and returns that if it is -inf. Now it does so for inf too.
for kernel in "logsumexp_kernel_inner", "logsumexp_kernel_non_inner":
    edit("logsumexp", kernel, "tl.maximum(m, inp)", "_nan.maximum(m, inp)")
    edit(
        "logsumexp",
        kernel,
        'safe_m = tl.where(m == float("-inf")',
        "safe_m = tl.where(tl.abs(m) == float('inf')",
    )
    edit("logsumexp", kernel, 'tl.where(m == float("-inf"), m, out)', "out")
    edit("logsumexp", kernel, 'm == float("-inf"), m, m + ', "tl.abs(m) == float('inf'), m, m + ")

# `igamma_` clamps its result, and with it the NaN of a negative argument.
IS_DEFINED = "(a_f32 >= 0) & (x_f32 >= 0) & ((a_f32 > 0) | (x_f32 > 0))"
CLAMPED = "tl.maximum(result, 0.0)"
edit("igamma_", "igamma_kernel_", CLAMPED, f"tl.where({IS_DEFINED}, {CLAMPED}, float('nan'))")
# `digamma` rounds its way past the poles at the negative integers.
AT_POLES = "tl.where((x_f32 < 0) & (x_f32 == tl.floor(x_f32)), float('nan'), result)"
for kernel in "digamma_kernel", "digamma_kernel_":
    edit("digamma_", kernel, "result.to(x.dtype)", f"{AT_POLES}.to(x.dtype)")

operators.watch(
    patch,
    {
        "maximum.maximum": lambda x, y: has_nan(x) or has_nan(y),
        "minimum.minimum": lambda x, y: has_nan(x) or has_nan(y),
        "vector_norm.vector_norm": lambda x, order: abs(order) == float("inf") and has_nan(x),
    },
)
operators.watch(
    patch,
    {
        "amin.amin": has_nan,
        "digamma_.digamma": lambda x: ((x < 0) & (x == x.floor())).any(),
        "igamma_.igamma_": lambda a, x: not ((a >= 0).all() and (x >= 0).all()),
        "logsumexp.logsumexp": lambda x: not (x < float("inf")).all(),
    },
    since="5.3.4",
)
operators.watch(
    patch,
    dict.fromkeys(
        [
            *("amax.amax", "aminmax.aminmax", "argmax.argmax", "argmin.argmin"),
            *("clamp.clamp", "clamp.clamp_", "clamp.clamp_min", "clamp.clamp_min_"),
            *("clamp.clamp_tensor", "clamp.clamp_tensor_"),
            *("max.max", "max.max_dim", "min.min", "min.min_dim"),
        ],
        has_nan,
    ),
)
