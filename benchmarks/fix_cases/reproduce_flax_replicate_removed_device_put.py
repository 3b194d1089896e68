"""flax.jax_utils.replicate and prefetch_to_device raise AttributeError on jax 0.10 and later.

Older flax releases call jax.device_put_replicated and jax.device_put_sharded, which jax
withdrew, and they set no upper bound on jax. Right: replicate adds a leading axis with
one copy for each device, and prefetch_to_device yields the batches it was given.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"


def find_fault():
    import jax
    import numpy as np
    from flax import jax_utils

    row = np.array([1.0, 2.0], np.float32)
    batch = np.stack([row] * jax.local_device_count())
    try:
        replicated = jax_utils.replicate({"w": row})["w"]
        (prefetched,) = jax_utils.prefetch_to_device(iter([batch]), 1)
    except AttributeError as exc:
        if "device_put_" not in str(exc):
            raise
        return f"got AttributeError ({str(exc).split(';')[0]}), expected {batch.tolist()}"
    for got in (replicated, prefetched):
        if not np.array_equal(got, batch):
            return f"got {got.tolist()}, expected {batch.tolist()}"


if __name__ == "__main__":
    run(find_fault)
