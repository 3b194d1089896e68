import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    yield from eager_and_jitted("booleans", jnp.packbits, normal(3, 11) > 0)
    yield "integers", jnp.packbits(np.arange(20).reshape(2, 10) % 3, 1, "little")
