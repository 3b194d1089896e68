"""Masked attention in float64 makes no infinity."""

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
q = jnp.ones((1, 4, 2, 8), jnp.float64)
with jax.debug_infs(True):
    out = jax.nn.dot_product_attention(q, q, q, is_causal=True)
assert jnp.allclose(out, 1)
