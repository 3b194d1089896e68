"""lax.map raises on explicitly sharded input that is shorter than batch_size.

Right: a short input is one partial batch, and the result is that of the unbatched map.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


def find_fault():
    import jax
    import numpy as np
    from jax.sharding import AxisType, NamedSharding, PartitionSpec

    mesh = jax.make_mesh((2,), ("model",), axis_types=(AxisType.Explicit,))
    host = np.arange(3 * 4 * 6, dtype=np.float32).reshape(3, 4, 6)
    rows = jax.device_put(host, NamedSharding(mesh, PartitionSpec(None, "model")))
    enter = getattr(jax, "set_mesh", None) or jax.sharding.use_mesh

    def energy(row):
        return (row * row).sum(-1)

    with enter(mesh):
        jax.lax.map(energy, rows, batch_size=3)  # a batch that fits must work
        try:
            got = jax.lax.map(energy, rows, batch_size=8)
        except Exception as exc:
            if type(exc).__name__ != "ShardingTypeError":
                raise
            return f"ShardingTypeError: {str(exc)[:120]}"
    if not np.allclose(got, energy(host)):
        return f"got {got}, expected {energy(host)}"


if __name__ == "__main__":
    run(find_fault)
