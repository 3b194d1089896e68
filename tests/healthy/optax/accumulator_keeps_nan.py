import jax
import numpy as np
import optax


def results():
    gradients = np.random.default_rng(0).normal(size=(7, 32)).astype(np.float32)
    rule = optax.MultiSteps(optax.adam(0.1), 3)
    state, update = rule.init(gradients[0]), jax.jit(rule.update)
    yield "eager", jax.tree.leaves(rule.update(gradients[0], state, gradients[0]))
    for index, gradient in enumerate(gradients):
        step, state = update(gradient, state, gradients[0])
        yield f"step {index}", jax.tree.leaves((step, state))
