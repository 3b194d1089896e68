import jax
import numpy as np
from healthy_inputs import eager_and_jitted, with_gradient


def results():
    def draw(mean):
        return jax.random.wald(jax.random.key(0), mean, (2000,))

    for mean in (0.1, 1.0, 5.0):
        yield from eager_and_jitted(f"mean of {mean}", draw, mean)
    yield "gradient", jax.jit(with_gradient(draw))(np.full(2000, 2, "float32"))
