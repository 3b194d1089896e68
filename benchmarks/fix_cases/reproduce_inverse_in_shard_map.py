"""linalg.inv works inside shard_map."""

import jax
import jax.numpy as jnp
from jax.sharding import PartitionSpec as P

jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.make_mesh((2,), ("x",), axis_types=(jax.sharding.AxisType.Auto,))
matrices = jnp.stack([2 * jnp.eye(3), 4 * jnp.eye(3)])
sharded = jax.shard_map(jnp.linalg.inv, mesh=mesh, in_specs=P("x"), out_specs=P("x"))
assert jnp.allclose(sharded(matrices) @ matrices, jnp.eye(3))
