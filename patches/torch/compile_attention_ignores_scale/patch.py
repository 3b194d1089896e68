"""Compiled hand-written attention can silently use `1 / sqrt(head size)` as its scale.

Several of inductor's attention patterns match any divisor, and their replacements pass no scale.

The patch refuses such a match unless the divisor is that default, so that attention with a scale of
its own compiles unfused.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import attention_matches

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.12",
    upstream="https://github.com/pytorch/pytorch/issues/174049",
)


def is_default(divisor: Any, head_size: Any) -> bool:
    import torch

    if str(getattr(divisor, "target", "")) == "aten.full.default":
        divisor = divisor.args[1]
    if isinstance(divisor, torch.fx.Node):
        divisor = divisor.meta.get("val")
    if not isinstance(divisor, (int, float, torch.SymInt, torch.SymFloat)):
        return False
    # The margin admits a square root that was written out or rounded to float32.
    return abs(float(divisor) ** 2 / int(head_size) - 1) < 1e-5


def loses_its_scale(match: Any) -> bool:
    if any("scale" in name for name in match.kwargs):
        return False
    exponentials = attention_matches.nodes_of(match, "aten.exp.default")
    head_size = match.kwargs["query"].meta["val"].shape[-1]
    # Only a division that comes before the softmax can be the scale.
    return not all(
        is_default(node.args[1], head_size)
        for node in attention_matches.nodes_of(match, "aten.div.Tensor")
        if exponentials and node < exponentials[0]
    )


@patch.probe
def has_patterns_without_a_scale(module: ModuleType) -> bool:
    return patch.finds(
        module, "_sfdp_replacement_5", faulty="value, attn_mask):", fixed="inv_scale"
    )


@patch.after(attention_matches.PATTERNS)
def refuse_other_scales(module: ModuleType) -> None:
    attention_matches.refuse(patch, module, loses_its_scale)
