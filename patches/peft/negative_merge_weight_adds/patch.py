"""`add_weighted_adapter` silently adds an adapter whose weight is negative.

The methods that combine A and B separately, such as `linear`, give the sign to both, and it
cancels in their product. Releases before 0.18 refuse a negative weight.

The patch gives the sign to A alone.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.18,<0.19",
    upstream="https://github.com/huggingface/peft/pull/2918",
)

patch.edit(
    "peft.tuners.lora.model",
    "for i, task_tensors in enumerate(lora_deltas):",
    "for i, (task_tensors, valid_weights) in "
    "enumerate(zip(lora_deltas, (valid_weights, valid_weights.abs()))):",
    within="LoraModel._generalized_task_arithmetic_weighted_adapter",
    # The first is upstream's fix, and the second a release that refuses negative weights.
    fixed=("valid_weights_B", "math.sqrt(weight *"),
    when=lambda weights: min(weights) < 0,
)
