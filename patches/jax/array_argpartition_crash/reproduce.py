"""The method Array.argpartition raises AttributeError on every call.

It looks for the function in a module that no longer has it. Right: the same result as
jnp.argpartition, on arrays and on tracers.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp

    def third_smallest(x):
        return x.argpartition(2)[2]

    x = jnp.array([40, 10, 50, 30, 20])
    try:
        got = [int(third_smallest(x)), int(jax.jit(third_smallest)(x))]
    except AttributeError as exc:
        if "argpartition" not in str(exc):
            raise
        return f"got AttributeError ({exc}), expected index 3"
    if got != [3, 3]:
        return f"got {got} (eager, jit), expected [3, 3]"


if __name__ == "__main__":
    run(find_fault)
