"""The corners of a padded matrix must take the value of the last axis, as in NumPy."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    matrix = np.zeros((1, 1), np.int32)
    got, expected = (pad(matrix, 1, constant_values=(1, 2)).tolist() for pad in (jnp.pad, np.pad))
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
