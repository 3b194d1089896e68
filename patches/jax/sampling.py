"""What the patches of `jax.random` share."""

from __future__ import annotations

from . import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The samplers' module, and where they were until that name became a package in 0.10.2.
SAMPLERS = "jax._src.random.core"
OLD_SAMPLERS = "jax._src.random"


def draws_a_zero(key: Any, parameter: Any, shape: Any, dtype: Any) -> bool:
    """Whether a sampler's uniform draw holds a 0. It draws again, so it serves only watches."""
    import jax

    if isinstance(key, jax.core.Tracer) or not isinstance(key, jax.Array):
        return False
    shape = getattr(parameter, "shape", ()) if shape is None else shape
    # Without the clone, jax_debug_key_reuse would refuse the sampler's own draw.
    draw = arguments.values(jax.random.uniform(jax.random.clone(key), shape, dtype))
    return draw is not None and bool((draw == 0).any())
