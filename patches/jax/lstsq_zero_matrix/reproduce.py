"""The least-squares solution for a zero matrix is zero, and its rank is 0."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    solution, _, rank, _ = jnp.linalg.lstsq(np.zeros((3, 2)), np.ones(3))
    if solution.tolist() != [0, 0] or rank != 0:
        return f"got {solution} and a rank of {rank}, expected zeros and a rank of 0"


if __name__ == "__main__":
    run(find_fault)
