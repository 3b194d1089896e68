"""jax.random.beta and gamma raise inside shard_map when each device has its own key.

Right: each device draws what the same key gives outside shard_map.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


def find_fault():
    import jax
    import numpy as np
    from jax.sharding import Mesh, PartitionSpec

    mesh = Mesh(np.array(jax.devices()[:2]), ("data",))
    keys = jax.random.split(jax.random.key(11), 2)

    def mixup_weights(own):
        return jax.random.beta(own[0], 0.4, 0.4, (3,))

    expected = np.concatenate([mixup_weights(keys[i : i + 1]) for i in range(2)])
    split = PartitionSpec("data")
    try:
        got = jax.jit(jax.shard_map(mixup_weights, mesh=mesh, in_specs=split, out_specs=split))(
            keys
        )
    except TypeError as exc:
        if "varying" not in str(exc):
            raise
        return f"TypeError: {str(exc).splitlines()[0]}"
    if not np.allclose(got, expected, atol=1e-5):
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
