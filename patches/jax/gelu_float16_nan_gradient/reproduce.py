"""The gradient of gelu must be 1 far to the right and 0 far to the left, also in float16."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    x = np.array([300, -300], np.float16)
    got = jax.jit(jax.vmap(jax.grad(jax.nn.gelu)))(x).tolist()
    if got != [1, 0]:
        return f"the gradients at 300 and -300 are {got}, expected [1, 0]"


if __name__ == "__main__":
    run(find_fault)
