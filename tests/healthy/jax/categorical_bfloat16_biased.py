import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    key = jax.random.key(0)
    yield from eager_and_jitted("float32", jax.random.categorical, key, normal(64, 50))
    greedy = np.where(np.eye(8), 0, -np.inf).astype(jnp.bfloat16)
    yield "one possible class", jax.random.categorical(key, greedy)
