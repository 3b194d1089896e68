"""The gradients of `layer_norm` and `batch_norm` lose their digits for 16-bit inputs.

Both save the mean and the inverse deviation in the input's dtype, where torch saves float32. For
data that lie far from zero, the rounded mean is off by a good part of the deviation. `batch_norm`
also rounds the gradients of float32 parameters to the input's dtype.

The patch has the same kernels write these as float32. The forward result keeps its bits, and every
gradient of a 16-bit input moves, towards torch's.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from ..dtypes import is_half

patch = Patch(kind="wrong-result", affects=">=4.2.0")

LAYER, BATCH = "flag_gems.ops.layernorm", "flag_gems.ops.batch_norm"
WIDE = "torch.float32 if input.element_size() == 2 else input.dtype"


def has_half_input(input: Any) -> bool:
    return is_half(input)


def widened(name: str, size: str) -> tuple[str, str]:
    start = f"{name} = torch.empty({size}, dtype="
    return f"{start}input.dtype", f"{start}{WIDE}"


# `flag_gems.layer_norm_rows` comes first, and changes the size on the same lines.
for name, guard in ("mean", has_half_input), ("rstd", None):
    patch.edit(LAYER, *widened(name, "M"), "layer_norm", when=guard).otherwise(
        LAYER, *widened(name, "rows"), "layer_norm", when=guard
    )

for name, guard in ("mean", has_half_input), ("inv_std", None):
    start = f"{name} = torch.empty(feat_dim, device=input.device, dtype="
    patch.edit(BATCH, f"{start}input.dtype", f"{start}{WIDE}", "batch_norm", when=guard)

for name in "weight_grad", "bias_grad":
    start = f"{name} = torch.empty((feat_dim,), dtype="
    new = f"{start}(input if weight is None else weight).dtype"
    patch.edit(BATCH, f"{start}input.dtype", new, "batch_norm_backward")
