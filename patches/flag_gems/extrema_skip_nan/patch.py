"""`amax`, `max`, `min`, `argmax` and `argmin` pass over a NaN, where torch returns it or its place.

Triton's reductions ignore NaN, or let the order of the comparisons decide. So a check such as
`grad.abs().max().isfinite()` passes on a diverged run.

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


def reductions() -> ModuleType:
    from .. import nan_reductions

    return nan_reductions


def edit(file: str, kernel: str | None, old: str, new: str, **options: Any) -> None:
    patch.edit(f"flag_gems.ops.{file}", old, new, kernel, optional=file == "aminmax", **options)


IMPORT = "import triton.language as tl"
for file in "amax", "aminmax", "argmax", "argmin", "max", "min":
    edit(file, None, IMPORT, f"{IMPORT}; _nan = _reductions()", names={"_reductions": reductions})

for stage in "_1", "_2", "":
    edit("amax", f"amax_kernel{stage}", "tl.max(", "_nan.amax(")
    edit("aminmax", f"aminmax_kernel{stage}", "tl.max(", "_nan.amax(")
    edit("aminmax", f"aminmax_kernel{stage}", "tl.min(", "_nan.amin(")
edit("amax", "amax_kernel", "tl.maximum(", "_nan.maximum(")
edit("aminmax", "aminmax_kernel", "tl.maximum(", "_nan.maximum(")
edit("aminmax", "aminmax_kernel", "tl.minimum(", "_nan.minimum(")

for end in "max", "min":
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

operators.watch(
    patch,
    dict.fromkeys(
        [
            *("amax.amax", "aminmax.aminmax", "argmax.argmax", "argmin.argmin"),
            *("max.max", "max.max_dim", "min.min", "min.min_dim"),
        ],
        has_nan,
    ),
)
