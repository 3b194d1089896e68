"""Index -1 must be the last element, whatever the type of the index and the way of indexing."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp
    import numpy as np

    ways = {
        "take": jnp.take,
        "x[i]": lambda table, index: table[index],
        "dynamic_index_in_dim": jax.lax.dynamic_index_in_dim,
    }
    for name, read in ways.items():
        got = jax.jit(read)(np.arange(300), np.int8(-1)).item()
        if got != 299:
            return f"{name}: an int8 index of -1 reads element {got} of 300"


if __name__ == "__main__":
    run(find_fault)
