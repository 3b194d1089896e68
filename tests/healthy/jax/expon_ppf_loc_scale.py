import numpy as np
from healthy_inputs import eager_and_jitted
from jax.scipy import stats


def results():
    if hasattr(stats.expon, "ppf"):
        q = np.linspace(0, 1, 33, dtype="float32")
        yield from eager_and_jitted("defaults", stats.expon.ppf, q)
        yield from eager_and_jitted("given", stats.expon.ppf, q, np.float32(0), np.float32(1))
