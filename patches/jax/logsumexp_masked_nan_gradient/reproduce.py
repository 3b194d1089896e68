"""An element that `where` leaves out must have a gradient of 0, however large it is."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    gradient = jax.grad(lambda x: jax.nn.logsumexp(x, where=np.array([True, False])))
    got = jax.jit(gradient)(np.array([1, 1000], np.float32)).tolist()
    if got != [1, 0]:
        return f"the gradient is {got}, expected [1, 0]"


if __name__ == "__main__":
    run(find_fault)
