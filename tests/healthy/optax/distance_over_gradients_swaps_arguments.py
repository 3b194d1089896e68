import jax.numpy as jnp
import optax


def results():
    params, rule = jnp.array([1.0, 2.0]), optax.scale_by_distance_over_gradients()
    yield "the state", tuple(rule.update(-params, rule.init(params), params)[1])
