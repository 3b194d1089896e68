import jax
import numpy as np
from healthy_inputs import eager_and_jitted, normal


def results():
    def draw(p):
        return jax.random.choice(jax.random.key(0), len(p), (20, 50), p=p)

    yield from eager_and_jitted("no zero", draw, abs(normal(5000)))
    yield from eager_and_jitted("a few weights", draw, np.float32([0, 0.2, 0, 0, 0.8, 0]))
    yield "all zero", draw(np.zeros(4))
