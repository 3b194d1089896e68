"""jax.nn.dot_product_attention ignores local_window_size unless something else masks.

With no mask, no sequence lengths and is_causal=False, every query attends to every
key. Right: query i sees keys i - left .. i + right only. With equal logits the output
is then the plain mean of the values inside that window.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    values = np.array([1, 2, 4, 8, 16, 32], np.float32)
    zeros = np.zeros((1, 6, 1, 1), np.float32)
    out = jax.nn.dot_product_attention(
        zeros, zeros, values.reshape(zeros.shape), local_window_size=(2, 1)
    )
    got = np.asarray(out).ravel()
    expected = np.array([values[max(i - 2, 0) : i + 2].mean() for i in range(6)])
    if not np.allclose(got, expected, rtol=1e-4):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
