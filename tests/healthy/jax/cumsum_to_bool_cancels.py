import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    x = normal(4, 6)
    yield from eager_and_jitted("floats", with_gradient(jnp.cumsum), x)
    yield "counted booleans", jnp.cumsum(x > 0, 1)
    yield "booleans", jnp.cumsum(x > 0, 1, bool)
    yield "product", jnp.cumprod(np.arange(1, 5), dtype="float16")
