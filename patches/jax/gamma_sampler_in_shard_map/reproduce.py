"""In shard_map, each device must draw from `beta` what its key gives outside."""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


def find_fault():
    import jax
    import numpy as np
    from jax.sharding import Mesh, PartitionSpec

    shard_map = getattr(jax, "shard_map", None)
    if shard_map is None:
        from jax.experimental.shard_map import shard_map

    def draw(keys):
        return jax.random.beta(keys[0], 0.4, 0.4, (3,))

    keys, split = jax.random.split(jax.random.PRNGKey(11), 2), PartitionSpec("data")
    mesh = Mesh(np.array(jax.devices()), ("data",))
    try:
        got = jax.jit(shard_map(draw, mesh=mesh, in_specs=split, out_specs=split))(keys)
    except TypeError as error:
        if "varying" not in str(error):
            raise
        return f"got TypeError: {str(error).splitlines()[0]}"
    expected = np.concatenate([jax.jit(draw)(keys[:1]), jax.jit(draw)(keys[1:])])
    if not np.allclose(got, expected, atol=1e-5):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
