import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, with_gradient


def results():
    def exact(x):
        return jax.nn.gelu(x, approximate=False)

    for dtype, lowest in [("float32", -4), ("bfloat16", -1.5)]:
        x = np.linspace(lowest, 6, 512).astype(jnp.dtype(dtype))
        yield from eager_and_jitted(dtype, with_gradient(exact), x)
