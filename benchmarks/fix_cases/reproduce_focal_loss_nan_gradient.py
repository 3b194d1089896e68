"""sigmoid_focal_loss with gamma below 1 has a NaN gradient once a prediction is sure and right.

Right: the gradient there is finite, and next to 0.
"""

import os

from autopatch.reproducer import run

os.environ["JAX_PLATFORMS"] = "cpu"


def find_fault():
    import jax
    import jax.numpy as jnp
    import optax

    labels = jnp.array([1.0, 0.0, 1.0])

    def loss(logits):
        return optax.losses.sigmoid_focal_loss(logits, labels, gamma=0.5).sum()

    grad = jax.grad(loss)(jnp.array([20.0, -1.0, 0.5]))
    if not jnp.isfinite(grad).all() or abs(grad[0]) > 1e-6:
        return f"the gradient is {grad}"


if __name__ == "__main__":
    run(find_fault)
