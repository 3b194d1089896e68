"""MultiSteps around `apply_if_finite` skips every step after one infinite gradient.

Right: it skips that gradient's group, and takes the next.
"""

from autopatch.reproducer import run


def find_fault():
    import jax
    import numpy as np
    import optax

    rule = optax.MultiSteps(optax.apply_if_finite(optax.sgd(1.0), 100), 2)
    state, update = rule.init(np.float32(0)), jax.jit(rule.update)
    for gradient in np.float32([np.inf, 1, 1, 3]):
        step, state = update(gradient, state, np.float32(0))
    if float(step) != -2:
        return f"the second step is {step}, expected -2"


if __name__ == "__main__":
    run(find_fault)
