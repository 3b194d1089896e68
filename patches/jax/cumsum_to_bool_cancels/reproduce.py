"""A running sum of booleans stays True after the first nonzero element, as in NumPy."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    x = np.float32([0, 0.5, 1, -1])
    got, expected = jnp.cumsum(x, dtype=bool).tolist(), np.cumsum(x, dtype=bool).tolist()
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
