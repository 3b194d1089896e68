"""Flash attention is wrong where values and keys differ in layout, and for small, long batches.

Its kernels read the values with the strides of the keys. The two differ where one projection makes
both and only the keys are rotated, as in GPT-NeoX. With few rows and many keys it splits the keys,
and writes the joined result heads first, whatever the layout of the queries. Heads that are at most
16 wide raise.

The patch copies such keys and values, joins the parts in memory of the layout that the kernel
assumes, and pads narrow heads to 32 as FlagGems pads other widths.

Found by comparing FlagGems' attention with torch's.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import layout, operators

patch = Patch(kind="wrong-result", affects=">=4.2.0")


def strides_differ(query: Any, key: Any, value: Any) -> bool:
    return bool(key.stride() != value.stride() and not layout.same_order(key, value))


def is_heads_first(result: Any) -> bool:
    """Of (batch, tokens, heads, width). The kernel steps from row to row by the tokens' stride."""
    return bool(result.stride(1) == result.shape[3] and result.transpose(1, 2).is_contiguous())


def join_parts(kernel: Any, arguments: dict[str, Any]) -> None:
    result = arguments["out_ptr"]
    if is_heads_first(result):
        kernel(**arguments)
        return
    rows = result.new_empty(result.transpose(1, 2).shape)
    kernel(**arguments | {"out_ptr": rows, "out_s_stride": result.shape[3]})
    layout.store(result, rows.transpose(1, 2))


operators.fix(
    patch,
    {
        "flash_api.mha_fwd": (
            strides_differ,
            lambda call: call.run({1: call[1].contiguous(), 2: call[2].contiguous()}),
        )
    },
)
patch.edit(
    "flag_gems.ops.flash_api",
    "combine_kernel(**combine_args)",
    "_join_parts(combine_kernel, combine_args)",
    "mha_fwd",
    names={"_join_parts": join_parts},
    when=lambda combine_args: not is_heads_first(combine_args["out_ptr"]),
)
patch.edit("flag_gems.ops.attention", "dims = (16, ", "dims = (", "flash_attention_forward")
