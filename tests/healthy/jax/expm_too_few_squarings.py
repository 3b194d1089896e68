import jax
from healthy_inputs import normal, with_gradient
from jax.scipy import linalg


def results():
    for size, scale in [(4, 0.25), (4, 1), (16, 0.5)]:
        # The largest 1-norms are beyond the approximant's range, and the powers are within it.
        yield f"{size} by {size}, scale {scale}", linalg.expm(normal(6, size, size, scale=scale))
    yield "gradient", jax.jit(with_gradient(linalg.expm))(normal(4, 4))
