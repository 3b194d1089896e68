"""Samples of the Wald distribution are positive, also for a mean of 1000."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    samples = np.asarray(jax.random.wald(jax.random.key(0), 1000.0, (10_000,), "float32"))
    impossible = np.count_nonzero(~(samples > 0) | np.isinf(samples))
    if impossible:
        return f"{impossible} of 10000 samples are not positive and finite"
    # With so large a mean, the median is near that of the inverse of a squared normal draw.
    if not 2.0 < np.median(samples) < 2.4:
        return f"got a median of {np.median(samples)}, expected about 2.2"


if __name__ == "__main__":
    run(find_fault)
