"""Statistics of float16 data must be right where the result fits in float16."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    def statistics(x):
        return jnp.linalg.norm(x), jnp.std(x), jnp.nanmean(x), jnp.average(x, weights=x)

    x = np.tile(np.float16([100, 900]), 200)
    got = np.float32(jax.jit(statistics)(x))
    expected = [np.linalg.norm(np.float32(x)), 400, 500, 820]
    if not np.allclose(got, expected, rtol=1e-2):
        return f"got {got} for norm, std, nanmean and average, expected {np.float32(expected)}"


if __name__ == "__main__":
    run(find_fault)
