"""scale_by_distance_over_gradients gives NaN for a negative gradient.

Right: the update is a positive multiple of the gradient.
"""

from autopatch.reproducer import run


def find_fault():
    import jax
    import numpy as np
    import optax

    params, gradient = np.array([1.0, 2.0]), np.array([-1.0, 2.0])
    rule = optax.scale_by_distance_over_gradients()
    update, _ = jax.jit(lambda p, g: rule.update(g, rule.init(p), p))(params, gradient)
    first, second = np.asarray(update) / gradient
    if not (first > 0 and abs(second / first - 1) < 1e-5):
        return f"got {update} for the gradient {gradient}"


if __name__ == "__main__":
    run(find_fault)
