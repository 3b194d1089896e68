"""`ldexp(x, 3)` is `8 * x`, so its slope is 8 everywhere."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    got = jax.jit(jax.grad(lambda x: jnp.ldexp(x, 3).sum()))(np.float32([0, 1.5]))
    if not np.allclose(got, 8):
        return f"got slopes of {got} at 0 and 1.5, expected 8"


if __name__ == "__main__":
    run(find_fault)
