import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import normal


def results():
    for dtype in ("uint8", "int32"):
        ids = np.array([0, 254, 3], dtype)
        yield dtype, jax.ops.segment_sum(normal(3, 2), ids)
        yield f"{dtype}, counted", jax.ops.segment_max(normal(3), jnp.asarray(ids), 4)
