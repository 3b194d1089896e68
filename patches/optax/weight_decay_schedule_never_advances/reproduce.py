"""add_decayed_weights reads its schedule at step 0 in every step.

Right: it reads it at steps 0, 1 and 2.
"""

from autopatch.reproducer import run


def find_fault():
    import jax
    import numpy as np
    import optax

    params, rule = np.ones(()), optax.add_decayed_weights(lambda step: step / 4)
    state, update, decays = rule.init(params), jax.jit(rule.update), []
    for _ in range(3):
        decay, state = update(0 * params, state, params)
        decays.append(float(decay))
    if decays != [0, 0.25, 0.5]:
        return f"got {decays}, expected [0, 0.25, 0.5]"


if __name__ == "__main__":
    run(find_fault)
