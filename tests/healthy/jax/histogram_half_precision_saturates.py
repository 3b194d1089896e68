import jax
import jax.numpy as jnp
from healthy_inputs import eager_and_jitted, normal


def results():
    x = normal(600, dtype="bfloat16")
    yield from eager_and_jitted("no full bin", jnp.histogram, x)
    yield "density", jax.jit(lambda x: jnp.histogram(x, density=True))(x)
    yield "weights", jnp.histogram(x, 60, weights=jnp.full_like(x, 0.5))
    yield from eager_and_jitted("float32", jnp.histogram, normal(5000))
