"""momo takes the loss as a Python float."""

import jax.numpy as jnp
import optax

params = {"w": jnp.ones(3)}
optimizer = optax.contrib.momo()
updates, _ = optimizer.update(params, optimizer.init(params), params, value=1.5)
assert jnp.isfinite(updates["w"]).all()
