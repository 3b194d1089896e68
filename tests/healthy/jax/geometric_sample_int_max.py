import jax
import numpy as np


def results():
    yield "samples", jax.random.geometric(jax.random.key(0), np.float32([0.25, 0.75]), (500, 2))
