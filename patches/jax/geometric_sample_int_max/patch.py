"""`jax.random.geometric` returns the largest integer about once in 2**23 samples.

It takes the logarithm of a uniform draw, which can be exactly 0. That rate is for a float32 `p`;
with a bfloat16 `p` it is one sample in 128. One such sample ruins a mean.

The patch turns a draw of 0 into 1, which makes the sample 1, as upstream's fix does. Every other
sample for a key stays as it is, and so does `jax.random.uniform`.
"""

from __future__ import annotations

from types import FunctionType, ModuleType
from typing import Any

from autopatch import Patch

from .. import probing

patch = Patch(
    kind="wrong-result",
    affects=">=0.5,<0.10.2",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/38075",
)


@patch.probe
def takes_the_log_of_a_raw_draw(module: ModuleType) -> bool:
    return "u=uniform(key,shape,p.dtype)log_u=" in probing.code_of(patch, module, "_geometric")


@patch.after("jax._src.random")
def never_draw_zero(module: ModuleType) -> None:
    def nonzero_uniform(*args: Any, **kwargs: Any) -> Any:
        import jax.numpy as jnp

        draw = module.uniform(*args, **kwargs)
        return jnp.where(draw == 0, 1, draw)

    # Run jax's own code, with `uniform` bound to the function above. Drawing a second time to
    # find the zeros would double the cost, and fail under jax_debug_key_reuse.
    code = patch.original(module, "_geometric").__wrapped__.__code__
    sampler = FunctionType(code, vars(module) | {"uniform": nonzero_uniform})
    patch.set(module, "_geometric", module.jit(sampler, static_argnames=("shape", "dtype")))
