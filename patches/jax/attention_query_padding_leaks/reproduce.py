"""Queries beyond `query_seq_lengths` must give zeros, as they do with both lengths given."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    x = np.ones((1, 3, 1, 1), np.float32)
    attend = jax.jit(jax.nn.dot_product_attention)
    got = np.ravel(attend(x, x, x, query_seq_lengths=np.array([2], np.int32))).round(3).tolist()
    if got != [1, 1, 0]:
        return f"got {got}, expected [1, 1, 0]"


if __name__ == "__main__":
    run(find_fault)
