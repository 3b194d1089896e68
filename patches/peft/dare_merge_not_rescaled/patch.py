"""A DARE merge of adapters silently drops weights without rescaling the rest.

The division by `density` is computed and thrown away, so the merged adapter is too weak.

The patch keeps the result.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.16,<0.19",
    upstream="https://github.com/huggingface/peft/pull/3152",
)

# At density 0 all weights are dropped, and dividing them would give NaN.
patch.edit(
    "peft.utils.merge_utils",
    "torch.div(input=pruned_tensor, other=density)",
    "pruned_tensor = torch.div(pruned_tensor, density or 1)",
    within="random_pruning",
    fixed="pruned_tensor / density",
    when=lambda density: 0 < density < 1,
)
