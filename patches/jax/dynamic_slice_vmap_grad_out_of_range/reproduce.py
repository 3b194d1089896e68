"""The gradient of a vmapped lax.dynamic_slice is wrong for an out-of-range start index.

The forward pass clamps the start so that the slice fits, as documented; the backward
pass drops that slice's contribution. Right: the gradient of the sum of the slices
counts how often each element was read.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    length, width = 5, 2
    starts = np.array([1, 4, 9], np.int32)

    def total(x):
        return jax.vmap(lambda i: jax.lax.dynamic_slice(x, (i,), (width,)))(starts).sum()

    got = np.asarray(jax.grad(total)(np.ones(length, np.float32)))
    expected = np.zeros(length)
    for start in np.minimum(starts, length - width):
        expected[start : start + width] += 1
    if not np.array_equal(got, expected):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
