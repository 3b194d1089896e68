"""jax.scipy.stats.expon.ppf applies loc and scale to the probability, not to the quantile.

Right, as in SciPy: ppf(q, loc, scale) = loc - scale * log(1 - q).
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import numpy as np
    import scipy.stats
    from jax.scipy import stats

    q = np.array([0.1, 0.5, 0.9], np.float32)
    for loc, scale in [(0.0, 2.0), (3.0, 1.0), (-1.0, 0.5)]:
        got = np.asarray(stats.expon.ppf(q, loc, scale))
        expected = scipy.stats.expon.ppf(q, loc, scale)
        if not np.allclose(got, expected, rtol=1e-4):
            return f"loc={loc}, scale={scale}: got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
