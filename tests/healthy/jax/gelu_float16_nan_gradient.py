import jax
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    for dtype, scale in [("float16", 30), ("float32", 300)]:
        x = normal(512, dtype=dtype, scale=scale)
        yield from eager_and_jitted(dtype, with_gradient(jax.nn.gelu), x)
    every_float16 = np.arange(2**16, dtype="uint16").view("float16")
    yield "every result", jax.jit(jax.nn.gelu)(every_float16[~np.isnan(every_float16)])
    yield from eager_and_jitted(
        "every gradient", with_gradient(jax.nn.gelu), every_float16[abs(every_float16) < 147]
    )
