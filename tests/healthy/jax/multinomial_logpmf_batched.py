import numpy as np
from healthy_inputs import eager_and_jitted
from jax.scipy import stats


def results():
    p = np.float32([0.25, 0.75])
    yield from eager_and_jitted("one row", stats.multinomial.logpmf, np.array([1, 2]), 3, p)
