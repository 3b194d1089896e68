"""Each of 100 values must be drawn equally often, also as uint8."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    counts = np.bincount(jax.random.randint(jax.random.key(0), (200_000,), 0, 100, "uint8"))
    if np.abs(counts - 2000).max() > 250:
        return f"values were drawn {counts.min()} to {counts.max()} times, expected about 2000"


if __name__ == "__main__":
    run(find_fault)
