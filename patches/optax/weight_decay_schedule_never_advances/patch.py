"""A schedule given as `weight_decay` silently stays at its value for step 0.

`add_decayed_weights`, which `adamw` and others use, never adds to its count. A decay that warms up
from 0 is never applied. It was found by comparing releases.

The patch counts the steps. A state that was saved without it goes on from 0.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects="==0.2.6")


def read_and_advance(weight_decay: Any, state: Any) -> tuple[Any, Any]:
    if not callable(weight_decay):
        return weight_decay, state
    from optax import safe_increment

    return weight_decay(state.count), state._replace(count=safe_increment(state.count))


patch.edit(
    "optax.transforms._adding",
    "s = weight_decay(state.count) if callable(weight_decay) else weight_decay",
    "s, state = _read_and_advance(weight_decay, state)",
    within="add_decayed_weights",
    names={"_read_and_advance": read_and_advance},
    fixed="safe_increment(state.count)",
    when=lambda weight_decay: callable(weight_decay),
)
