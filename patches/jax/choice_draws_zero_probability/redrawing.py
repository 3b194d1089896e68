"""Loaded at the first weighted `choice`, when jax is whole and can compile."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp


@jax.jit
def moved_off_zeros(draws: Any, p: Any) -> Any:
    def moved() -> Any:
        positions = jnp.arange(p.shape[0], dtype=draws.dtype)
        earlier = jax.lax.cummax(jnp.where(p != 0, positions, -1))[draws]
        return jnp.where(is_impossible & (earlier >= 0), earlier, draws)

    # The search for earlier elements costs as much as the running sum, and is rarely needed.
    is_impossible = p[draws] == 0
    return jax.lax.cond(is_impossible.any(), moved, lambda: draws)
