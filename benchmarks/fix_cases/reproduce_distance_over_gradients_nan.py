"""A negative gradient gives a finite update."""

import jax.numpy as jnp
import optax

params = jnp.array([1.0, 2.0])
transform = optax.scale_by_distance_over_gradients()
updates, _ = transform.update(jnp.array([-1.0, 1.0]), transform.init(params), params)
assert updates[0] < 0 < updates[1], updates
