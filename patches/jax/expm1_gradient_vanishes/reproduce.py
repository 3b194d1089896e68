"""The gradient of elu at -20 must be exp(-20), which float32 can hold."""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import math

    import jax

    got, expected = float(jax.jit(jax.grad(jax.nn.elu))(-20.0)), math.exp(-20)
    if not math.isclose(got, expected, rel_tol=1e-3):
        return f"the gradient is {got}, expected {expected:.3g}"


if __name__ == "__main__":
    run(find_fault)
