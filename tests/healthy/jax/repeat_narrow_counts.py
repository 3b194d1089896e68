import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    counts = jnp.array([3, 0, 100], "uint8")
    yield from eager_and_jitted("constant counts", lambda x: jnp.repeat(x, counts), normal(3))
    yield "one count", jnp.repeat(normal(3), np.uint8(2))
