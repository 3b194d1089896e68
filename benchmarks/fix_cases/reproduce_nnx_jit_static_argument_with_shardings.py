"""nnx.jit raises when it is given both in_shardings and a static argument.

Right: as in jax.jit, in_shardings lists the traced arguments only.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


def find_fault():
    import jax
    import numpy as np
    from flax import nnx
    from jax.sharding import Mesh, NamedSharding, PartitionSpec

    by_row = NamedSharding(Mesh(np.array(jax.devices()[:2]), ("data",)), PartitionSpec("data"))
    batch = np.arange(12, dtype=np.float32).reshape(4, 3)

    def pool(x, how):
        return x.max(1) if how == "max" else x.mean(1)

    options = {"in_shardings": (by_row,), "static_argnums": (1,)}
    expected = jax.jit(pool, **options)(batch, "max")
    try:
        got = nnx.jit(pool, **options)(batch, "max")
    except ValueError as exc:
        return f"ValueError: {str(exc)[:120]}"
    if not np.array_equal(got, expected):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
