import jax.numpy as jnp
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    def statistics(x, weights):
        return jnp.concatenate(
            [
                jnp.linalg.norm(x)[None],
                jnp.linalg.norm(x, axis=1),
                jnp.linalg.vector_norm(x, axis=1, ord=3),
                jnp.std(x, 1),
                jnp.nanstd(x, 1),
                jnp.average(x, 1, weights),
            ]
        )

    for dtype in ("float16", "float32"):
        x = np.maximum(normal(8, 100, dtype=dtype), 0)
        weights = np.maximum(normal(100, dtype=dtype), 0)
        yield from eager_and_jitted(dtype, with_gradient(statistics), x, weights)
        yield from eager_and_jitted(f"{dtype}, nanmean", with_gradient(jnp.nanmean), x)
    yield "bfloat16", jnp.nanmean(normal(8, 16, dtype="bfloat16"), 1)
    yield "zeros", jnp.linalg.norm(np.zeros(3, "float16"))
    yield "too large", jnp.linalg.norm(np.full(4, 60_000, "float16"))
