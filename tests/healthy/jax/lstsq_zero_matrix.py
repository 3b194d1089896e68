import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    a = normal(6, 3)
    yield from eager_and_jitted("full rank", jnp.linalg.lstsq, a, normal(6))
    yield "a zero column", jnp.linalg.lstsq(a * np.float32([1, 0, 1]), normal(6, 2))
