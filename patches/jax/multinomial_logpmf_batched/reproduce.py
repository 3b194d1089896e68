"""jax.scipy.stats.multinomial.logpmf gives -inf for every row of a batch of valid counts.

It compares n with the total of the whole batch. Right, as in SciPy: each row is checked
on its own, and only a row that does not add up to n gets -inf.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import numpy as np
    import scipy.stats
    from jax.scipy import stats

    counts = np.array([[1, 2], [3, 0], [1, 1]], np.int32)
    p = np.array([0.25, 0.75])
    got = np.asarray(stats.multinomial.logpmf(counts, 3, p))
    expected = scipy.stats.multinomial.logpmf(counts, 3, p)
    if not np.allclose(got, expected, rtol=1e-4):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
