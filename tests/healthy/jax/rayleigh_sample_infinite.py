import jax
import numpy as np


def results():
    yield "samples", jax.random.rayleigh(jax.random.key(0), np.float32([0.5, 3]), (500, 2))
