"""With ten million degrees of freedom, Student's t is the normal distribution."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np
    from jax.scipy import stats

    got, expected = jax.jit(stats.t.logpdf)(np.float32(0), np.float32(1e7)), -np.log(2 * np.pi) / 2
    if abs(got - expected) > 1e-3:
        return f"got {got}, expected {expected:.4f}"


if __name__ == "__main__":
    run(find_fault)
