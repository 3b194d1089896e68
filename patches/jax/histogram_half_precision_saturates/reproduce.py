"""A histogram of 1024 bfloat16 values must count them all."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    values, edges = np.ones(1024, jnp.bfloat16), np.array([0, 2], jnp.bfloat16)
    counts, _ = jax.jit(jnp.histogram)(values, edges)
    if counts.tolist() != [1024]:
        return f"counted {counts.tolist()}, expected [1024]"


if __name__ == "__main__":
    run(find_fault)
