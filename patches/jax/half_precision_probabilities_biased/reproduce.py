"""An event with a bfloat16 probability of 0.001 must happen once in a thousand draws."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    draws = jax.random.bernoulli(jax.random.key(0), np.array(0.001, jnp.bfloat16), (100_000,))
    if not 60 < np.count_nonzero(draws) < 140:
        return f"got {np.count_nonzero(draws)} events in 100000 draws, expected about 100"


if __name__ == "__main__":
    run(find_fault)
