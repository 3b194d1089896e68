"""The step function of NaN is NaN, as in NumPy."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    got = jnp.heaviside(np.nan, 0.5)
    if not np.isnan(got):
        return f"got {got}, expected NaN"


if __name__ == "__main__":
    run(find_fault)
