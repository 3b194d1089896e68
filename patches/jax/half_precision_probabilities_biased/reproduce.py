"""An event with a bfloat16 probability of 0.001 must happen once in a thousand draws."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    key, p = jax.random.key(0), np.full(1000, 0.001, jnp.bfloat16)
    events = np.count_nonzero(jax.random.bernoulli(key, p[0], (100_000,)))
    if not 60 < events < 140:
        return f"got {events} events in 100000 draws, expected about 100"
    drawn = len(np.unique(jax.jit(lambda p: jax.random.choice(key, 1000, (20_000,), p=p))(p)))
    if drawn < 1000:
        return f"choice drew {drawn} of 1000 equally likely elements"


if __name__ == "__main__":
    run(find_fault)
