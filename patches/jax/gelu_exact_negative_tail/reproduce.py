"""The exact `gelu` of -6 is small, but not 0."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import math

    import jax
    import numpy as np

    got = jax.nn.gelu(np.float32(-6), approximate=False)
    expected = -3 * math.erfc(6 / math.sqrt(2))
    if not math.isclose(got, expected, rel_tol=0.01):
        return f"got {got}, expected {expected:.3g}"


if __name__ == "__main__":
    run(find_fault)
