import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    def read(x, index):
        return jnp.take(x, index), x[index], jax.lax.dynamic_slice_in_dim(x, index, 2)

    yield from eager_and_jitted("short axis", read, jnp.asarray(normal(100)), jnp.int8(-3))
    yield "long axis", jnp.take(normal(300), np.int8([0, 127]))
    yield "out of range", jnp.take(normal(8), np.int8([-1, 99, -99]))
