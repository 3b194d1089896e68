import jax.numpy as jnp
from healthy_inputs import normal


def results():
    x = normal(4, 8)
    yield "one value", jnp.pad(x, 1, constant_values=(3, 3))
    yield "no disputed corner", jnp.pad(x, ((1, 0), (2, 2)), constant_values=(1, 2))
    yield "vector", jnp.pad(x[0], 2, constant_values=(1, 2))
