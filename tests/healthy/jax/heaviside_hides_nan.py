import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, with_gradient


def results():
    x = np.float32([-np.inf, -1, -0.0, 0, 2, np.inf])
    yield from eager_and_jitted("floats", with_gradient(jnp.heaviside), x, np.float32(0.5))
    yield "integers", jnp.heaviside(np.arange(-1, 2), 1)
    yield "weak", jnp.heaviside(0.0, 0.5)
