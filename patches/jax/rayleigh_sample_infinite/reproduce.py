"""Rayleigh samples must be finite. bfloat16 makes the fault frequent enough to see."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    samples = jax.random.rayleigh(jax.random.key(0), 1.0, (4000,), "bfloat16")
    if count := np.isinf(np.asarray(samples, np.float32)).sum():
        return f"got {count} infinite samples of 4000, expected none"


if __name__ == "__main__":
    run(find_fault)
