import jax
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    def windows(x):
        return jax.vmap(lambda start: jax.lax.dynamic_slice_in_dim(x, start, 2))(
            np.array([0, 2, -3])
        )

    yield from eager_and_jitted("starts in range", with_gradient(windows), normal(4, 8))
