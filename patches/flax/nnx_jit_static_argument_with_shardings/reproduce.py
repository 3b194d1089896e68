"""nnx.jit raises when it is given both in_shardings and a static argument.

Right: as in jax.jit, in_shardings lists the traced arguments only.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import numpy as np
    from flax import nnx

    here = jax.sharding.SingleDeviceSharding(jax.devices()[0])

    def pool(x, how, scale):
        return scale * (x.max() if how == "max" else x.min())

    for static in ({"static_argnums": (1,)}, {"static_argnames": "how"}):
        pooled = nnx.jit(pool, in_shardings=(here, None), **static)
        try:
            got = float(pooled(np.arange(4.0), "max", 2.0))
        except ValueError as error:
            return f"ValueError: {str(error)[:120]}"
        if got != 6:
            return f"got {got}, expected 6"


if __name__ == "__main__":
    run(find_fault)
