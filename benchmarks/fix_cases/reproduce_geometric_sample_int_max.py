"""jax.random.geometric now and then returns the largest integer, 2147483647.

When the uniform draw behind a sample is exactly 0 (one in 2**23 in float32), its
logarithm is infinite. One such sample ruins a mean. Right: with p = 0.5, a sample
above 200 has probability 2**-200.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"


def find_fault():
    import jax

    key, shape = jax.random.key(46), (10_000,)
    if jax.random.uniform(key, shape).min() != 0:
        raise RuntimeError("this key no longer draws an exact zero")
    samples = jax.random.geometric(key, 0.5, shape)
    low, high = int(samples.min()), int(samples.max())
    if low < 1 or high > 200:
        return f"got samples from {low} to {high}, expected all between 1 and 200"


if __name__ == "__main__":
    run(find_fault)
