"""Of two million weights every second one is 0, and must never be drawn."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    weights = np.random.default_rng(0).random(2_000_000, np.float32)
    weights[::2] = 0
    draw = jax.jit(lambda p: jax.random.choice(jax.random.key(0), len(p), (100_000,), p=p))
    impossible = np.count_nonzero(weights[np.asarray(draw(weights / weights.sum()))] == 0)
    if impossible:
        return f"{impossible} of 100000 draws have a probability of 0"


if __name__ == "__main__":
    run(find_fault)
