import jax
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    for dtype in ("float32", "bfloat16"):
        for length in (6, 64):  # XLA unrolls a short row, and fuses its products otherwise.
            x = normal(16, length, dtype=dtype)
            yield from eager_and_jitted(f"{dtype} {length}", with_gradient(jax.nn.standardize), x)
    x = normal(4, 8)
    yield "masked", jax.nn.standardize(x, 0, where=x > -1)
    yield "given", jax.nn.standardize(x, mean=x[0], variance=x[1] ** 2)
    yield "constant", jax.nn.standardize(np.full(8, 0.1, "float32"))
    yield "far mean", jax.nn.standardize(np.float32([-1, 0, 1]), mean=5.0)
    yield "uint8", jax.nn.standardize(np.uint8([100, 200]))
