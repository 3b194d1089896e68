"""`add_weighted_adapter` silently applies each adapter's `lora_alpha / r` twice, by default.

The methods that end in `svd` multiply the weight by the adapter's scaling, and then by a change
that holds the scaling already. With the usual `lora_alpha = 2 * r`, the result is twice too strong.

The patch leaves the scaling out of the weight.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.16,<0.21")

patch.edit(
    "peft.tuners.lora.model",
    "(weight * target.scaling[adapter])",
    "(float(weight))",
    within="LoraModel._svd_generalized_task_arithmetic_weighted_adapter",
    fixed="valid_weights.append(weight)",
    when=lambda target, adapter: target.scaling[adapter] != 1,
)
