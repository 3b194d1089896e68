"""The smallest int8 must come first in a partition, as any other smallest element does."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    got = jnp.partition(np.array([3, -128, 1], np.int8), 0).tolist()
    if got[0] != -128:
        return f"got {got}, expected -128 first"


if __name__ == "__main__":
    run(find_fault)
