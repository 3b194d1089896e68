"""`jax.random.geometric` returns the largest integer about once in 2**23 samples.

It takes the logarithm of a uniform draw, which can be exactly 0. That rate is for a float32 `p`;
with a bfloat16 `p` it is one sample in 128. One such sample ruins a mean.

The patch turns a draw of 0 into 1, which makes the sample 1, as upstream's fix does. Every other
sample for a key stays as it is, and so does `jax.random.uniform`.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.10.2",
    upstream="https://github.com/jax-ml/jax/pull/38075",
)

OLD, NEW, FIXED = "lax.log(u)", "lax.log(jnp.where(u == 0, 1, u))", "u == 0"
patch.edit(sampling.SAMPLERS, OLD, NEW, "_geometric", fixed=FIXED).otherwise(
    sampling.OLD_SAMPLERS, OLD, NEW, "_geometric", fixed=FIXED
)


def draws_a_zero(key: Any, p: Any, shape: Any = None, *args: Any, **kwargs: Any) -> bool:
    dtype = p.dtype if "float" in arguments.type_name(p) else float
    return sampling.draws_a_zero(key, p, shape, dtype)


@patch.after(sampling.SAMPLERS, sampling.OLD_SAMPLERS)
def watch(module: ModuleType) -> None:
    if "_geometric" in vars(module):
        patch.watch(module, "geometric", when=draws_a_zero)
