import jax.numpy as jnp
import numpy as np
from flax import nnx


def results():
    values = jnp.asarray(np.random.default_rng(0).normal(size=(4, 8)))
    for label, options in [("no mask", {}), ("a whole mask", {"mask": values > 0})]:
        average = nnx.metrics.Average()
        average.update(values=values, **options)
        yield label, average.compute()
