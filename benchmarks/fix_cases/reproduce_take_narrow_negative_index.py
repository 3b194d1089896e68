"""jnp.take reads the wrong element for a negative int8 or int16 index into a long axis.

It adds the axis length in the index's own type, where it wraps around. Right, as in
NumPy: index -1 is the last element, whatever the type of the index.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"


def find_fault():
    import jax.numpy as jnp
    import numpy as np

    for dtype, length in [(np.int8, 300), (np.int16, 70_000)]:
        table = np.arange(length, dtype=np.int32)
        index = np.array([-1, -2, 5], dtype)
        got, expected = jnp.take(table, index).tolist(), np.take(table, index).tolist()
        if got != expected:
            return f"{index.dtype} index: got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
