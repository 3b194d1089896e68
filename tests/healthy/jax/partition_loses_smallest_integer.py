import jax.numpy as jnp
from healthy_inputs import normal


def results():
    for x in (normal(4, 8), normal(4, 8, scale=3, dtype="int8")):
        yield f"{x.dtype}", (jnp.partition(x, 3), jnp.argpartition(x, 3))
