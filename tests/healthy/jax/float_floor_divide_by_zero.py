import jax.numpy as jnp
from healthy_inputs import normal


def results():
    for dtype in ("float32", "float16"):
        x = normal(16, 16, dtype=dtype)
        yield f"divmod, {dtype}", jnp.divmod(x, x.T)
    yield "scalars", (jnp.floor_divide(7.0, 2), jnp.divmod(-0.0, 2.0))
