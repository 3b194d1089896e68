"""A sharded input that is shorter than `batch_size` must be mapped as one batch."""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


def find_fault():
    import jax
    import numpy as np
    from jax.sharding import AxisType, NamedSharding, PartitionSpec

    def energy(row):
        return (row * row).sum(-1)

    mesh = jax.make_mesh((2,), ("model",), axis_types=(AxisType.Explicit,))
    host = np.arange(72, dtype="float32").reshape(3, 4, 6)
    rows = jax.device_put(host, NamedSharding(mesh, PartitionSpec(None, "model")))
    with (getattr(jax, "set_mesh", None) or jax.sharding.use_mesh)(mesh):
        jax.lax.map(energy, rows, batch_size=3)  # Where even this fails, the bug cannot show.
        try:
            got = jax.lax.map(energy, rows, batch_size=8)
        except Exception as error:
            if type(error).__name__ != "ShardingTypeError":
                raise
            return f"got ShardingTypeError: {str(error)[:120]}"
    if not np.array_equal(got, energy(host)):
        return f"got {got}, expected {energy(host)}"


if __name__ == "__main__":
    run(find_fault)
