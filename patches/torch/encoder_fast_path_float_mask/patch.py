"""In inference, `nn.TransformerEncoderLayer` reads an additive attention bias as a boolean mask.

In eval mode under `no_grad` it takes a fused path, whose kernel treats every non-zero entry of a
float mask as "masked". Models with ALiBi or a relative position bias validate and serve wrongly.

The patch looks at the mask each time the layer runs, also in compiled and traced code, which waits
for a GPU. A mask that only hides keeps the fused kernel and its bits. A bias is added to the
scores. An exported program or a CUDA graph cannot branch on values: there a layer with a `src_mask`
computes both results and selects one, and a padding mask alone is taken to hide only.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import tracing, values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/118628",
)

if TYPE_CHECKING:
    import torch
    from torch import Tensor

# TorchScript compiles the functions from here to `padding_holds_a_bias`. `w` holds the layer's
# weights and biases in the kernel's order. `flags` is (heads, uses GELU, norm first, type of mask).


def fused(src: Tensor, w: list[Tensor], flags: list[int], eps: float, mask: Tensor) -> Tensor:
    heads, gelu, first, kind = flags
    return torch._transformer_encoder_layer_fwd(
        src, src.size(-1), heads, w[0], w[1], w[2], w[3], gelu != 0, first != 0, eps,
        w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], mask, kind,
    )  # fmt: skip


def with_bias(src: Tensor, w: list[Tensor], flags: list[int], eps: float, mask: Tensor) -> Tensor:
    """What the kernel computes, but with the mask added to the scores."""
    heads, gelu, first, kind = flags
    width = [src.size(-1)]
    x = torch.layer_norm(src, width, w[4], w[5], eps) if first != 0 else src
    x = torch.nn.functional.linear(x, w[0], w[1]).unflatten(-1, [3, heads, -1])
    query, key, value = x.permute(2, 0, 3, 1, 4).unbind(0)
    bias = (mask[:, None, None, :] if kind == 1 else mask).to(query.dtype)
    x = torch.nn.functional.scaled_dot_product_attention(query, key, value, bias)
    x = src + torch.nn.functional.linear(x.transpose(1, 2).flatten(2), w[2], w[3])
    x = x if first != 0 else torch.layer_norm(x, width, w[4], w[5], eps)
    y = torch.layer_norm(x, width, w[6], w[7], eps) if first != 0 else x
    y = torch.nn.functional.linear(y, w[8], w[9])
    y = torch.nn.functional.gelu(y) if gelu != 0 else y.relu()
    y = x + torch.nn.functional.linear(y, w[10], w[11])
    return y if first != 0 else torch.layer_norm(y, width, w[6], w[7], eps)


def holds_more_than(mask: Tensor, limit: float) -> Tensor:
    """Whether an entry other than 0 is above the limit."""
    for axis in range(2):
        if mask.stride(axis) == 0:  # The layer has repeated it for each sample or head.
            mask = mask.narrow(axis, 0, 1)
    return ((mask != 0) & (mask > limit)).any()


def selected(src: Tensor, w: list[Tensor], flags: list[int], eps: float, mask: Tensor) -> Tensor:
    """The kernel's result if it is right, without a branch on values."""
    masked, biased = fused(src, w, flags, eps, mask), with_bias(src, w, flags, eps, mask)
    rounding = 1e-2 if src.element_size() == 2 else 1e-5 if src.element_size() == 4 else 1e-13
    agrees = ((masked - biased).abs() <= rounding * (1 + biased.abs())).all()
    hides = ~holds_more_than(mask, -1000.0) | (agrees & ~holds_more_than(mask, -20.0))
    return torch.where(hides, masked, biased)


def branched(src: Tensor, w: list[Tensor], flags: list[int], eps: float, mask: Tensor) -> Tensor:
    if not bool(holds_more_than(mask, -1000.0)):
        return fused(src, w, flags, eps, mask)
    if bool(holds_more_than(mask, -20.0)):
        return with_bias(src, w, flags, eps, mask).contiguous()
    # Whether an entry such as -100 hides a token depends on the scores.
    return selected(src, w, flags, eps, mask)


def fused_layer(
    src: Tensor, width: int, heads: int, w0: Tensor, w1: Tensor, w2: Tensor, w3: Tensor,
    gelu: bool, first: bool, eps: float, w4: Tensor, w5: Tensor, w6: Tensor, w7: Tensor,
    w8: Tensor, w9: Tensor, w10: Tensor, w11: Tensor, mask: Tensor | None, kind: int | None,
) -> Tensor:  # fmt: skip
    """Takes the place of the kernel, with its arguments."""
    if mask is None or kind is None:
        return torch._transformer_encoder_layer_fwd(
            src, width, heads, w0, w1, w2, w3, gelu, first, eps,
            w4, w5, w6, w7, w8, w9, w10, w11, mask, kind,
        )  # fmt: skip
    w = [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11]
    flags = [heads, int(gelu), int(first), kind]
    if torch.jit.is_scripting():
        return branched(src, w, flags, eps, mask)
    else:  # TorchScript skips this branch only if it is written as one.
        return run_in_any_mode(src, w, flags, eps, mask)


def padding_holds_a_bias(padding: Tensor | None) -> bool:
    """`TransformerEncoder` would drop the tokens that such a mask only weighs."""
    if padding is None or padding.dim() != 2:
        return False
    if torch.jit.is_scripting():
        return bool(holds_more_than(padding, -20.0))
    else:
        return fuses_a_bias(padding)


def run_in_any_mode(src: Any, w: Any, flags: list[int], eps: float, mask: Any) -> Any:
    if torch.compiler.is_dynamo_compiling():
        if is_compiled_for_this_process():
            return torch.ops.autopatch.encoder_layer(src, w, flags, eps, mask)
    elif torch.jit.is_tracing():
        return torch.jit.script(branched)(src, w, flags, eps, mask)
    return run_now(src, w, flags, eps, mask)


def run_now(src: Any, w: Any, flags: list[int], eps: float, mask: Any) -> Any:
    if values.can_read(mask):
        return branched(src, w, flags, eps, mask)
    is_padding = flags[-1] == 1
    return (fused if is_padding else selected)(src, w, flags, eps, mask)


@tracing.called_while_tracing
def is_compiled_for_this_process() -> bool:
    """An exported program must not need our operator."""
    tracer = sys.modules["torch._dynamo.symbolic_convert"].InstructionTranslator.current_tx()
    return not (tracer.output.export or getattr(torch.compiler, "_is_exporting_flag", False))


def fuses_a_bias(merged_mask: Any) -> bool:
    if merged_mask is None or not values.can_read(merged_mask):
        return False
    return bool(holds_more_than(merged_mask, -20.0))


patch.edit(
    "torch.nn.modules.transformer",
    "torch._transformer_encoder_layer_fwd(",
    "_fused_layer(",
    within="TransformerEncoderLayer.forward",
    names={"_fused_layer": fused_layer},
    when=fuses_a_bias,
)
patch.edit(
    "torch.nn.modules.transformer",
    "elif src_key_padding_mask is None:",
    "elif src_key_padding_mask is None or _padding_holds_a_bias(src_key_padding_mask):",
    within="TransformerEncoder.forward",
    names={"_padding_holds_a_bias": padding_holds_a_bias},
)


@patch.after("torch.nn.modules.transformer")
def provide_torch(module: ModuleType) -> None:
    """TorchScript looks names up in this file, which runs before torch can be imported."""
    globals()["torch"] = module.torch


@patch.after("torch._dynamo.symbolic_convert")
def define_an_operator(module: ModuleType) -> None:
    """It is opaque to the compiler, so it looks at the mask each time the compiled code runs."""
    if not hasattr(torch.ops.autopatch, "encoder_layer"):
        name = "autopatch::encoder_layer"
        torch.library.define(name, "(Tensor x, Tensor[] w, int[] f, float e, Tensor m) -> Tensor")
        torch.library.impl(name, "default", lambda *args: run_now(*args).contiguous())
        torch.library.impl(name, "Meta", lambda src, *rest: src.new_empty(src.shape))
