"""`sigmoid_focal_loss` with `gamma` below 1 has a NaN gradient at a confident, right prediction.

It raises `1 - p` to that power, whose slope is infinite once `p` rounds to 1.

The patch gives the power a slope of zero there. The losses and all other gradients are unchanged.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.2.5,<0.2.6",
    upstream="https://github.com/google-deepmind/optax/issues/1267",
)


def is_steep(gamma: Any) -> bool:
    """An array's value may be hidden by `jit`, so it counts as steep."""
    return not isinstance(gamma, (int, float)) or 0 < gamma < 1


def power(base: Any, gamma: Any) -> Any:
    if not is_steep(gamma):
        return base**gamma
    import jax.numpy as jnp

    is_flat = (base == 0) & (gamma > 0) & (gamma < 1)
    return jnp.where(is_flat, 0, jnp.where(is_flat, 1, base) ** gamma)


patch.edit(
    "optax.losses._classification",
    "(1 - p_t) ** gamma",
    "_power(1 - p_t, gamma)",
    within="sigmoid_focal_loss",
    names={"_power": power},
    fixed="log_one_minus_p_t",
    when=is_steep,
)
