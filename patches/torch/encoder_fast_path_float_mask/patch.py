"""In inference, `nn.TransformerEncoderLayer` reads an additive attention bias as a boolean mask.

In eval mode under `no_grad` it takes a fused path, whose kernel treats every non-zero entry of a
float mask as "masked". Models with ALiBi or a relative position bias validate and serve wrongly.

The patch takes the ordinary path when a mask holds a value other than 0 that is above -1000. Masks
that only hide keep the fused path and their bits, for one look at the mask in each layer, which
waits for a GPU. While compiling, tracing or capturing, values cannot be read: any `src_mask` then
takes the ordinary path, which moves results by rounding, about 1e-6 in float32.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/118628",
)

if TYPE_CHECKING:
    from torch import Tensor


def holds_a_bias(mask: Tensor) -> bool:
    """TorchScript compiles this one too."""
    return bool(((mask != 0) & (mask > -1000)).any())


def either_holds_a_bias(mask: Tensor | None, padding: Tensor | None) -> bool:
    return (mask is not None and holds_a_bias(mask)) or (
        padding is not None and holds_a_bias(padding)
    )


def may_hold_a_bias(mask: Tensor | None, padding: Tensor | None) -> bool:
    if all(each is None or values.can_read(each) for each in (mask, padding)):
        return either_holds_a_bias(mask, padding)
    return mask is not None


def fuses_a_bias(src_mask: Any, src_key_padding_mask: Any, tensor_args: Any) -> bool:
    import torch

    if torch.is_grad_enabled() and any(each.requires_grad for each in tensor_args):
        return False
    masks = (src_mask, src_key_padding_mask)
    return any(each is not None and values.can_read(each) and holds_a_bias(each) for each in masks)


patch.edit(
    "torch.nn.modules.transformer",
    "any(x.requires_grad for x in tensor_args)",
    "any(x.requires_grad for x in tensor_args) or ("
    "_either_holds_a_bias(src_mask, src_key_padding_mask) if torch.jit.is_scripting() "
    "else _may_hold_a_bias(src_mask, src_key_padding_mask))",
    within="TransformerEncoderLayer.forward",
    names={"_either_holds_a_bias": either_holds_a_bias, "_may_hold_a_bias": may_hold_a_bias},
    when=fuses_a_bias,
)
