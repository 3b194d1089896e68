"""Geometric samples for p = 0.5 must be small. bfloat16 makes the fault frequent enough to see."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    samples = jax.random.geometric(jax.random.key(0), np.array(0.5, jnp.bfloat16), (4000,))
    if (largest := np.asarray(samples).max()) > 100:
        return f"got a sample of {largest}, expected none above 100"


if __name__ == "__main__":
    run(find_fault)
