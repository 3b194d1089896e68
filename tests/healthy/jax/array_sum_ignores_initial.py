import jax.numpy as jnp
from healthy_inputs import eager_and_jitted, normal


def results():
    def sums(x):
        return x.sum(), x.sum(0, keepdims=True, where=x > 0), x.sum(1, initial=None)

    yield from eager_and_jitted("sums", sums, jnp.asarray(normal(4, 8)))
    yield "weak scalar", jnp.asarray(1.5).sum()
