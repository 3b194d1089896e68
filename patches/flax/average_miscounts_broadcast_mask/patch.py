"""`nnx.metrics.Average` and `Accuracy` are silently too large with a mask that is broadcast.

They add up all the values that the mask lets through, but count only the mask's own elements. With
one flag for each sequence, the mean is too large by the sequence's length. The docs allow such a
mask. It was found by reading that line.

The patch counts the mask at the shape of the values.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.12.6")

patch.edit(
    "flax.nnx.training.metrics",
    "mask.sum()",
    "jnp.broadcast_to(mask, jnp.broadcast_shapes(mask.shape, values.shape)).sum()",
    within="Average.update",
    when=lambda mask, values: mask.size < values.size,
)
