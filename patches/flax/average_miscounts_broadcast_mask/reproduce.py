"""The average of ones is 3 under a mask with one flag for each row of three.

Right: it is 1.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import numpy as np
    from flax import nnx

    average = nnx.metrics.Average()
    average.update(values=np.ones((2, 3), np.float32), mask=np.array([[True], [False]]))
    if (got := float(average.compute())) != 1:
        return f"got {got}, expected 1"


if __name__ == "__main__":
    run(find_fault)
