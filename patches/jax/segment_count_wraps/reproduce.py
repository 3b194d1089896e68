"""A uint8 id of 255 makes 256 segments."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    sums = np.asarray(jax.ops.segment_sum(np.float32([1, 2]), np.uint8([0, 255])))
    if sums.tolist() != [1, *[0] * 254, 2]:
        return f"got {len(sums)} segments with a total of {sums.sum()}, expected 256 and 3"


if __name__ == "__main__":
    run(find_fault)
