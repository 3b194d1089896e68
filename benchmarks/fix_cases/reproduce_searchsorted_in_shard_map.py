"""searchsorted works inside shard_map."""

import jax
import jax.numpy as jnp
from jax.sharding import PartitionSpec as P

jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.make_mesh((2,), ("x",), axis_types=(jax.sharding.AxisType.Auto,))


def positions(edges):
    return jnp.searchsorted(edges, jnp.array([1.5, 5.5]))


sharded = jax.shard_map(positions, mesh=mesh, in_specs=P("x"), out_specs=P("x"))
assert sharded(jnp.arange(8.0)).tolist() == [2, 4, 0, 2]
