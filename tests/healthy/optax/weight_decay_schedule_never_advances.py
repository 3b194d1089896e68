import jax
import jax.numpy as jnp
import optax


def results():
    params, rule = jnp.array([1.0, -2.0]), optax.adamw(0.1, weight_decay=0.01)
    yield "a number", jax.tree.leaves(jax.jit(rule.update)(params, rule.init(params), params))
