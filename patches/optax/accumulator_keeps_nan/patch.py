"""After one NaN or infinite gradient, `MultiSteps` silently never trains that weight again.

It empties its accumulator by multiplying it by zero, which leaves NaN. An inner optimizer that
survives a bad step, through `apply_if_finite` or `zero_nans`, then gets NaN in every later step. It
was found by reading that line.

The patch sets what is left to zero when a new group of steps begins. The bad group itself is as it
was, so an optimizer without such a guard still shows the NaN.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.2.5")


@patch.probe
def empties_by_multiplying(module: ModuleType) -> bool:
    return patch.finds(module, "MultiSteps.update", faulty="(1 - emit) * ga")


def has_a_bad_gradient(optimizer: Any, updates: Any, *rest: Any, **named: Any) -> bool:
    """Under `jit` the values are hidden, and count as bad."""
    import jax

    return any(
        isinstance(leaf, jax.core.Tracer) or not jax.numpy.isfinite(leaf).all()
        for leaf in jax.tree.leaves(updates)
    )


@patch.after("optax.transforms._accumulation")
def empty_it(module: ModuleType) -> None:
    import jax
    import jax.numpy as jnp

    @patch.wrap(module.MultiSteps, "update")
    def update(original: Any, *args: Any, **kwargs: Any) -> Any:
        updates, state = original(*args, **kwargs)
        is_new_group = state.mini_step == 0

        def emptied(total: Any) -> Any:
            return jnp.where(is_new_group & jnp.isnan(total), 0, total)

        return updates, state._replace(acc_grads=jax.tree.map(emptied, state.acc_grads))

    patch.watch(module.MultiSteps, "update", when=has_a_bad_gradient)
