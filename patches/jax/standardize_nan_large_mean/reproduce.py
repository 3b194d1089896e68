"""jax.nn.standardize gives NaN for finite data with a large mean and a small variance.

It takes the variance as mean(x**2) - mean(x)**2, which rounding can push below
-epsilon before the square root. Right: finite data gives finite output. (Accuracy is
not asked for here; the formula trades some for speed on purpose.)
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    rng = np.random.default_rng(0)
    rows = (1000 + 0.001 * rng.standard_normal((64, 16))).astype(np.float32)
    bad_rows = int((~np.isfinite(jax.nn.standardize(rows))).any(axis=-1).sum())
    if bad_rows:
        return f"got {bad_rows} of {len(rows)} rows that are not finite, expected none"


if __name__ == "__main__":
    run(find_fault)
