"""`scale_by_distance_over_gradients` silently gives wrong updates, and NaN for a negative gradient.

It passes the distance, the sum of squares and the gradient in another order than its formula takes.

The patch passes them in the formula's order.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.2.5,<0.2.7",
    upstream="https://github.com/google-deepmind/optax/commit/292dcbf7",
)

patch.edit(
    "optax._src.transform",
    "_tx, max_dist, g_sos, updates",
    "_tx, updates, max_dist, g_sos",
    within="scale_by_distance_over_gradients",
    when=lambda: True,
)
