import jax
import numpy as np
import optax


def results():
    logits = np.random.default_rng(0).normal(0, 3, 64).astype(np.float32)
    labels = np.arange(64) % 2
    for gamma in (0, 0.5, 2.0):

        def loss(logits, gamma=gamma):
            return optax.losses.sigmoid_focal_loss(logits, labels, alpha=0.25, gamma=gamma).sum()

        yield f"{gamma}, eager", jax.value_and_grad(loss)(logits)
        yield f"{gamma}, compiled", jax.jit(jax.value_and_grad(loss))(logits)
