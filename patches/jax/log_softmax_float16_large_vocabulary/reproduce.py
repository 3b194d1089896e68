"""The loss over 128000 equal float16 logits must be log(128000)."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np

    loss = -np.asarray(jax.nn.log_softmax(np.zeros(128_000, np.float16)))[0]
    if not abs(loss - 11.76) < 0.02:
        return f"the loss is {loss}, expected 11.76"


if __name__ == "__main__":
    run(find_fault)
