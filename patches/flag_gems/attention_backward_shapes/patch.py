"""The backward pass of attention raises "L.shape != ..." unless the length is a multiple of 32.

FlagGems replaces the backward pass of torch's efficient, flash and cuDNN attention by one kernel,
and misreads what their forward passes saved. The first pads its row sums to 32 tokens, and the last
gives them one more dimension. The second has heads before tokens, which gives wrong gradients in
silence where there are as many of each. The kernel also takes only heads whose width is one power
of two, doesn't broadcast a bias, and multiplies float32 with ten bits.

The patch restates these operands for the same kernel, and has it multiply float32 in three parts,
as torch does. A window, or a causal mask that is aligned to the last key, goes to torch. Only git
trees replace these operators, v5.3.4 among them.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import heads, operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=[])

FILE = "flash_attention_backward"
# Places of `flash_attn_backward`'s arguments. Its tensors are (batch, tokens, heads, width).
ROW_SUMS, SCALE, BIAS = 5, 17, 18

# The option has no effect on 16-bit operands.
for kernel, operands in {
    "_flash_attn_bwd_dq_fused": ["q, tl.trans(k)", "do, tl.trans(v)", "ds.to(q.dtype), k"],
    "_flash_attn_bwd_dkv": ["q, tl.trans(k)", "do, tl.trans(v)", "(q.dtype)), q", "(q.dtype)), do"],
}.items():
    for old in operands:
        patch.edit(f"flag_gems.ops.{FILE}", old, f'{old}, input_precision="tf32x3"', kernel)


def is_misread(*args: Any, **options: Any) -> bool:
    """Packed sequences have three dimensions and kernels of their own."""
    if len(args) != ROW_SUMS + 1 or args[1].ndim != 4:
        return False
    _, query, key, value, _, row_sums = args
    batch, tokens, count, width = query.shape
    bias = options.get("attn_bias")
    return bool(
        row_sums.shape != (batch, count, tokens)
        or not width == value.shape[3] == heads.tile_width(query, value)
        or (bias is not None and bias.shape != (batch, count, tokens, key.shape[1]))
    )


def restated(call: Call) -> Any:
    _, query, key, value = call.values[:4]
    batch, tokens, count, _ = query.shape
    width = heads.tile_width(query, value)
    changes = {place: heads.padded(call[place], width) for place in range(ROW_SUMS)}
    changes[ROW_SUMS] = call[ROW_SUMS].flatten(2)[..., :tokens]
    changes[SCALE] = heads.scale_of(query, call[SCALE])
    if call[BIAS] is not None:
        changes[BIAS] = call[BIAS].expand(batch, count, tokens, key.shape[1])
    *gradients, of_bias = call.run(changes)
    pairs = zip(gradients, (query, key, value), strict=True)
    narrow = [gradient[..., : operand.shape[3]] for gradient, operand in pairs]
    return *narrow, of_bias if of_bias is None else of_bias.sum_to_size(call[BIAS].shape)


def has_heads_first(gradient: Any, query: Any, key: Any, value: Any, out: Any, sums: Any) -> bool:
    return bool(query.ndim == 4 and query.shape[:3] == sums.shape)


torchs_flash = by_torch("_scaled_dot_product_flash_attention_backward")


def with_tokens_first(call: Call) -> Any:
    dropout, is_causal = call[10], call[11]
    if dropout or (is_causal and call[1].shape[2] != call[2].shape[2]):
        return torchs_flash(call)
    gradients = call.run({place: call[place].transpose(1, 2) for place in range(ROW_SUMS)})
    return tuple(each.transpose(1, 2) for each in gradients)


def aligns_to_the_last_key(*args: Any, **options: Any) -> bool:
    """Flash attention counts a causal mask and a window from the end, and this kernel doesn't."""
    windows = options.get("window_size_left"), options.get("window_size_right")
    is_masked = any(args[11:12]) or any(size not in (None, -1) for size in windows)
    return is_masked and len(args) > 2 and args[1].shape[-3] != args[2].shape[-3]


def has_another_mask(*args: Any, window_size: int | None = None, **options: Any) -> bool:
    """The mask of type 2 is causal, counted from the end."""
    return args[14:15] == (2,) or bool(window_size)


operators.fix(
    patch,
    {
        f"{FILE}.flash_attn_backward": (is_misread, restated),
        f"{FILE}.scaled_dot_product_flash_attention_backward": (has_heads_first, with_tokens_first),
        f"{FILE}.flash_attention_backward": (
            aligns_to_the_last_key,
            by_torch("_flash_attention_backward"),
        ),
        f"{FILE}.efficient_attention_backward": (
            has_another_mask,
            by_torch("_efficient_attention_backward"),
        ),
    },
    since="5.3.4",
    fits_signature=False,
)
