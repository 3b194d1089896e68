"""With `bias="lora_only"`, the trained biases are silently left out of the saved adapter.

Saving looks for them under the name that they had before the layer was wrapped. The loaded model
has the base model's biases, and so does a run that is resumed.

The patch looks in the wrapped layer. The adapter then loads rightly without the patch too.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.16,<0.21")


def is_missed(k: str, state_dict: Any) -> bool:
    return k.split("lora_")[0] + "base_layer.bias" in state_dict


patch.edit(
    "peft.utils.save_and_load",
    'k.split("lora_")[0] + "bias"',
    'k.split("lora_")[0] + ("base_layer.bias" if _is_missed(k, state_dict) else "bias")',
    fixed="_get_adapter_state_dict(",
    names={"_is_missed": is_missed},
    when=is_missed,
)
