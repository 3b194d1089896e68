"""A one-cycle or interpolated schedule whose first phase has no steps gives NaN at every step.

A boundary of 0 makes an empty interval, and the schedule divides by each interval's length. A
`pct_start` of 0 does that, and so does one that rounds down to no steps in a short run. On a CPU,
`jit` happens to hide the NaN.

The patch divides by 1 for an empty interval, whose value is never chosen.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.2.5,<0.2.7",
    upstream="https://github.com/google-deepmind/optax/issues/1403",
)

patch.edit(
    "optax.schedules._schedule",
    "interval_sizes = bounds[1:] - bounds[:-1]",
    "interval_sizes = np.diff(bounds) + (np.diff(bounds) == 0)",
    within="piecewise_interpolate_schedule",
    fixed="interval_sizes = jnp.maximum(",
    when=lambda boundaries: 0 in boundaries,
)
