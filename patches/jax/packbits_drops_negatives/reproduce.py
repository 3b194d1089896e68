"""Every nonzero element is a set bit, as in NumPy."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    bits = np.int8([1, -1, 0, -128])
    got, expected = jnp.packbits(bits).tolist(), np.packbits(bits).tolist()
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
