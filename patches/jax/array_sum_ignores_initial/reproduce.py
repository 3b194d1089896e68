"""The method Array.sum accepts initial= and drops it, on arrays and on tracers alike.

The function jnp.sum is not affected. Right, as in NumPy: the sum starts from initial.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp

    def total(x):
        return x.sum(initial=10.0)

    x = jnp.array([1.0, 2.0, 3.0])
    got = [float(total(x)), float(jax.jit(total)(x))]
    if got != [16.0, 16.0]:
        return f"got {got} (eager, jit), expected [16.0, 16.0]"


if __name__ == "__main__":
    run(find_fault)
