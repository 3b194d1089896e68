"""Attention is NaN after long left padding, and a bias such as T5's has too little weight.

FlagGems' kernel works in base 2 and doesn't convert an additive mask, which then counts with a
factor of 0.69. A row whose first tile of keys is all masked subtracts -inf from itself. A mask is
not broadcast, and the values are read with the strides of the keys. In git trees such as v5.3.4
this kernel replaces cuDNN's, which torch picks for 16-bit floats on Hopper. In the published
releases only a direct call of `flag_gems.scaled_dot_product_attention` reaches it.

The patch mends these in the same kernel. As in torch, a row with no key gives zeros. In cuDNN's
place it also gets grouped heads, and values of another width than the keys.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import heads, operators
from ..call import Call

patch = Patch(kind="wrong-result", affects=">=4.2.0")

MODULE = "flag_gems.ops.attention"
LOWEST = "3.4028234663852886e38"
# A mask of the lowest float would overflow, and a row that has no other is an average in torch.
IN_BASE_2 = "attn_mask.to(tl.float32) * tl.where(attn_mask.to(tl.float32) > -1e30, LOG2E, 1.0)"

patch.edit(MODULE, "qk = qk + attn_mask", f"qk = qk + {IN_BASE_2}", "_attn_fwd_inner")
for old, new in {
    '- float("inf")': f"- {LOWEST}",
    "dtype=tl.float32) + 1.0": "dtype=tl.float32)",
    "m_i += ": "l_i = tl.where(l_i == 0, 1.0, l_i); m_i += ",
}.items():
    patch.edit(MODULE, old, new, "_attn_fwd")


def scores_shape(query: Any, key: Any) -> tuple[int, ...]:
    return *query.shape[:3], key.shape[2]


def is_misread(query: Any, key: Any, value: Any, mask: Any) -> bool:
    if mask is not None and mask.shape != scores_shape(query, key):
        return True
    return bool(key.shape == value.shape and key.stride()[:2] != value.stride()[:2])


def with_operands_alike(call: Call) -> Any:
    query, key, value, mask = call.values[:4]
    changes = {} if mask is None else {3: mask.expand(scores_shape(query, key))}
    if key.stride()[:2] != value.stride()[:2]:
        changes |= {1: key.contiguous(), 2: value.contiguous()}
    return call.run(changes)


def meets_a_fault(query: Any, key: Any, value: Any, mask: Any) -> bool:
    """Only a mask of zeros and very low numbers was safe, with no -inf on the first key."""
    if is_misread(query, key, value, mask):
        return True
    if mask is None or not mask.is_floating_point():
        return False
    return bool(((mask != 0) & (mask > -100)).any() or mask[..., 0].isinf().any())


FORWARD = "attention.scaled_dot_product_attention_forward"
operators.fix(patch, {FORWARD: (is_misread, with_operands_alike)})
operators.watch(patch, {FORWARD: meets_a_fault})

CUDNN = "cudnn_attention_forward"
MASK = "attn_mask=attn_bias,"
patch.edit(f"flag_gems.ops.{CUDNN}", MASK, f"{MASK} enable_gqa=True,", CUDNN, optional=True)


def has_odd_widths(query: Any, key: Any, value: Any) -> bool:
    return not heads.NARROWEST <= query.shape[3] == value.shape[3]


def with_padded_heads(call: Call) -> Any:
    query, _, value = call.values[:3]
    width = heads.tile_width(query, value)
    changes = {place: heads.padded(call[place], width) for place in range(3)}
    result, *rest = call.run(changes | {12: heads.scale_of(query, call[12])})
    return result[..., : value.shape[3]].contiguous(), *rest


operators.fix(patch, {f"{CUDNN}.{CUDNN}": (has_odd_widths, with_padded_heads)}, since="5.3.4")
