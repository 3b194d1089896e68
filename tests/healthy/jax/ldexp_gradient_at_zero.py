import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    x, exponents = np.float32([0, -0.0, 1.5, -3e-20, np.inf, np.nan]), np.int32([[-3], [0], [200]])
    yield from eager_and_jitted("results", jnp.ldexp, x, exponents)
    yield "weak", jnp.ldexp(1.5, 2)
    if jax.__version_info__ >= (0, 4, 34):
        yield "gradient", jax.jit(with_gradient(lambda x: jnp.ldexp(x, 3)))(normal(64))
