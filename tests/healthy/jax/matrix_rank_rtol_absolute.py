import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    batch = normal(4, 6, 2) @ normal(4, 2, 5)
    yield from eager_and_jitted("default", jnp.linalg.matrix_rank, batch)
    yield "second argument", jnp.linalg.matrix_rank(batch, 2.0)
    yield "largest value of 1", jnp.linalg.matrix_rank(np.diag([1, 0.5, 1e-3]), rtol=1e-2)
    yield "vector", jnp.linalg.matrix_rank(np.ones(3), rtol=5)
