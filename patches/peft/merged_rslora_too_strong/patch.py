"""`add_weighted_adapter` silently makes rank-stabilized adapters too strong, by the rank's root.

The new adapter gets `lora_alpha = r` so that its scaling is 1, but it inherits `use_rslora` from
the first of the old ones, which makes the scaling `sqrt(r)`.

The patch turns `use_rslora` off for the new adapter.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.16,<0.22")

patch.edit(
    "peft.tuners.lora.model",
    "lora_alpha=new_rank,",
    "use_rslora=False, lora_alpha=new_rank,",
    within="LoraModel.add_weighted_adapter",
    fixed="use_rslora=False",
    when=lambda self, adapters: self.peft_config[adapters[0]].use_rslora,
)
