"""jax.scipy.stats.norm.isf loses small probabilities and gives inf below about 3e-8.

It computes ppf(1 - q), and in float32 1 - q rounds to 1. Right, as in SciPy:
isf(1e-10) is 6.3613.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import numpy as np
    import scipy.stats
    from jax.scipy import stats

    q = np.array([0.25, 1e-7, 1e-10], np.float32)
    for loc, scale in [(0.0, 1.0), (3.0, 2.0)]:
        got = np.asarray(stats.norm.isf(q, loc, scale))
        expected = scipy.stats.norm.isf(q.astype(np.float64), loc, scale)
        if not np.allclose(got, expected, rtol=1e-4):
            return f"loc={loc}, scale={scale}: got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
