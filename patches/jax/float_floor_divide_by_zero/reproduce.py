"""Floating-point floor division by zero gives NaN instead of a signed infinity.

Right, as in NumPy: 1.0 // 0.0 is inf, -1.0 // 0.0 is -inf, and only 0.0 // 0.0 is NaN.
The quotient of divmod is the same.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    x, y = jnp.array([1.0, -1.0, 0.0, -7.0]), jnp.array([0.0, 0.0, 0.0, 2.0])
    expected = np.array([np.inf, -np.inf, np.nan, -4.0])
    for name, got in [("//", x // y), ("divmod", jnp.divmod(x, y)[0])]:
        if not np.array_equal(got, expected, equal_nan=True):
            return f"{name}: got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
