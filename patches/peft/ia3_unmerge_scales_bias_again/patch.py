"""Unmerging an (IA)³ adapter from a convolution silently scales the bias a second time.

The weight is divided by the adapter's vector, but the bias is multiplied again.

The patch divides the bias too.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.16,<0.20",
    upstream="https://github.com/huggingface/peft/pull/3216",
)

# The small number is the one that the weight's division has.
patch.edit(
    "peft.tuners.ia3.layer",
    "torch.mul(base_layer.bias.data, scaling.data)",
    "(base_layer.bias.data / (scaling.data + 1e-8))",
    within="_ConvNd.unmerge",
    fixed="torch.div(base_layer.bias.data",
    when=lambda scaling: bool((scaling != 1).any()),
)
