"""Setting or resetting the scale of a rank-stabilized adapter silently weakens it for good.

`set_scale` and `unscale_layer` compute the scaling anew as `lora_alpha / r`, where such an adapter
has `lora_alpha / sqrt(r)`. diffusers calls them to weight adapters.

The patch records which adapters are rank-stabilized, and divides by the root for those.
"""

from __future__ import annotations

import math
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.16,<0.18",
    upstream="https://github.com/huggingface/peft/pull/2775",
)

MODULE = "peft.tuners.lora.layer"
STABILIZED = "_autopatch_rank_stabilized"


def note(layer: Any, adapter: str, use_rslora: bool) -> None:
    vars(layer).setdefault(STABILIZED, {})[adapter] = use_rslora


def is_stabilized(self: Any, adapter: str) -> bool:
    return bool(vars(self).get(STABILIZED, {}).get(adapter))


def divisor(layer: Any, adapter: str) -> float:
    rank: int = layer.r[adapter]
    return math.sqrt(rank) if is_stabilized(layer, adapter) else rank


for layer_class in ("LoraLayer", "Embedding", "_ConvNd", "ParamWrapper"):
    patch.edit(
        MODULE,
        "self.r[adapter_name] = r",
        "self.r[adapter_name] = r; _note(self, adapter_name, use_rslora)",
        within=f"{layer_class}.update_layer",
        fixed="self.use_rslora[",
        optional=layer_class == "ParamWrapper",
        names={"_note": note},
    )
patch.edit(
    MODULE,
    "self.r[adapter]",
    "_divisor(self, adapter)",
    within="LoraLayer.set_scale",
    fixed="use_rslora",
    names={"_divisor": divisor},
    when=is_stabilized,
)
patch.edit(
    MODULE,
    "self.r[active_adapter]",
    "_divisor(self, active_adapter)",
    within="LoraLayer.unscale_layer",
    fixed="use_rslora",
    when=lambda self, active_adapter: is_stabilized(self, active_adapter),
)
