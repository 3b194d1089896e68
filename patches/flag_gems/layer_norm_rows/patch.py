"""The gradients of `layer_norm` are wrong for an input such as (batch, tokens, features).

The backward pass takes the first dimension for the rows, and all the others for one normalized
row. The forward pass returns its mean and deviation as flat vectors, where torch keeps the leading
dimensions.

The patch counts the rows from `normalized_shape`, and gives the two statistics torch's shape.

Found by comparing FlagGems with torch on torch's OpInfo samples, and by reading the code.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.2.0")

MODULE = "flag_gems.ops.layernorm"


def shape_of_statistics(x: Any, normalized_shape: Sequence[int]) -> tuple[int, ...]:
    count = len(normalized_shape)
    return tuple(x.shape)[:-count] + (1,) * count


patch.edit(
    MODULE,
    "M = input.shape[0]",
    "M = input.numel() // math.prod(normalized_shape)",
    "layer_norm_backward",
    when=lambda input, normalized_shape: (
        input.shape[0] * math.prod(normalized_shape) != input.numel()
    ),
)
patch.edit(
    MODULE,
    "mean = torch.empty(M,",
    "rows = _shape_of_statistics(input, normalized_shape); mean = torch.empty(rows,",
    "layer_norm",
    names={"_shape_of_statistics": shape_of_statistics},
)
patch.edit(MODULE, "rstd = torch.empty(M,", "rstd = torch.empty(rows,", "layer_norm")
