"""sigmoid_focal_loss with gamma below 1 has a NaN gradient once a prediction is sure and right.

Right: the gradient there is finite, and next to 0.
"""

from autopatch.reproducer import run


def find_fault():
    import jax
    import numpy as np
    import optax

    def loss(logits):
        return optax.losses.sigmoid_focal_loss(logits, np.array([1.0, 0.0]), gamma=0.5).sum()

    gradient = np.asarray(jax.jit(jax.grad(loss))(np.array([20.0, -1.0])))
    if not np.isfinite(gradient).all() or abs(gradient[0]) > 1e-6:
        return f"the gradient is {gradient}"


if __name__ == "__main__":
    run(find_fault)
