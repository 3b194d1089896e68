import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted


def results():
    key = jax.random.key(0)

    def draws(p):
        return jax.random.bernoulli(key, p[None], (2000, 4)), jax.random.choice(
            key, 4, (2000,), p=p
        )

    for dtype in ("float32", "bfloat16", "float16"):
        exact = np.array([0.5, 0, 0.375, 0.125], jnp.dtype(dtype))
        yield from eager_and_jitted(f"{dtype}, met exactly", draws, exact)
    p = np.float32([0.3, 0.001, 0.6, 0.099])
    yield "float32", jax.jit(draws)(p)
    yield "without replacement", jax.random.choice(key, 4, (3,), False, p)
