"""A uint8 label must mark one of 300 classes."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    marked = np.flatnonzero(jax.nn.one_hot(np.array([3], np.uint8), 300)).tolist()
    if marked != [3]:
        return f"label 3 marks the classes {marked}"


if __name__ == "__main__":
    run(find_fault)
