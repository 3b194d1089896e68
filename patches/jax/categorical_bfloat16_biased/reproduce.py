"""A thousand unlikely tokens that hold a quarter of the mass must be drawn that often."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    logits = np.array([8] + [0] * 1000, jnp.bfloat16)
    expected = 1000 / (1000 + np.exp(8))
    draw = jax.jit(lambda logits: jax.random.categorical(jax.random.key(0), logits, shape=(1000,)))
    got = np.count_nonzero(draw(logits)) / 1000
    if abs(got - expected) > 0.06:
        return f"the tail was drawn {got:.1%} of the time, expected {expected:.1%}"


if __name__ == "__main__":
    run(find_fault)
