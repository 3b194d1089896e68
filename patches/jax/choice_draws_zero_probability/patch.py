"""`jax.random.choice` draws elements whose probability is 0, such as a replay buffer's empty slots.

It searches the running sum of `p`, which jax adds up as a tree. Rounding then lets the sum step at
a weight of 0. With two million weights, half of them 0, that is one draw in 1,600.

The patch gives such a draw to the nearest earlier element with a weight. Every other draw for a
key stays as it is.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30",
    upstream="https://github.com/jax-ml/jax/issues/25498",
)


def possible_draws(draws: Any, p: Any) -> Any:
    from .redrawing import moved_off_zeros

    return moved_off_zeros(draws, p)


def draws_a_zero(p_cuml: Any, p_arr: Any, r: Any) -> bool:
    import jax.numpy as jnp

    weights = arguments.values(p_arr)
    draws = None if arguments.values(r) is None else arguments.values(jnp.searchsorted(p_cuml, r))
    return weights is not None and draws is not None and bool((weights[draws] == 0).any())


OLD, NEW = "jnp.searchsorted(p_cuml, r)", "_possible_draws(jnp.searchsorted(p_cuml, r), p_arr)"
NAMES = {"_possible_draws": possible_draws}
patch.edit(sampling.SAMPLERS, OLD, NEW, "choice", names=NAMES, when=draws_a_zero).otherwise(
    sampling.OLD_SAMPLERS, OLD, NEW, "choice", names=NAMES, when=draws_a_zero
)
