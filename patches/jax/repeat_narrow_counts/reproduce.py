"""uint8 counts must repeat elements as in NumPy, also when their sum is above 255."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    counts = np.array([200, 200, 1], np.uint8)
    got = np.bincount(jax.jit(lambda x: jnp.repeat(x, counts))(np.arange(3))).tolist()
    if got != counts.tolist():
        return f"the elements came {got} times, expected {counts.tolist()}"


if __name__ == "__main__":
    run(find_fault)
