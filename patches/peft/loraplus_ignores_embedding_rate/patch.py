"""The LoRA+ optimizer silently ignores `loraplus_lr_embedding`.

It asks whether the parameter is an embedding layer, where it means the parameter's owner. So an
embedding's adapter trains at `lr`, and not at the documented rate, whose default is 1e-6.

The patch asks it of the owner.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.16,<0.21",
    upstream="https://github.com/huggingface/peft/pull/3503",
)

patch.edit(
    "peft.optimizers.loraplus",
    "attrgetter(name)",
    'attrgetter(name.partition(".lora_embedding_")[0])',
    fixed="attrgetter(module_name)",
    when=lambda name: ".lora_embedding_" in name,
)
