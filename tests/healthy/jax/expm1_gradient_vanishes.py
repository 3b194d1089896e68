import jax
import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    for dtype in ("float32", "bfloat16"):
        x = normal(512, dtype=dtype).clip(-3, 3).astype(jnp.dtype(dtype))
        yield from eager_and_jitted(f"elu, {dtype}", with_gradient(jax.nn.elu), x)
    second = jax.vmap(jax.grad(jax.grad(jnp.expm1)))
    yield "second derivative", jax.jit(second)(np.array([-5, 0, 3, 100], "float32"))
    yield "complex", jax.jvp(jnp.expm1, (-20 + 1j,), (1 + 0j,))
