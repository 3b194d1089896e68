"""`jax.random.rayleigh` returns inf about once in 2**23 samples.

It takes the logarithm of a uniform draw, which can be exactly 0. That rate is for float32; in
bfloat16 it is one sample in 128. It was found by looking for the fault of
`geometric_sample_int_max` in the other samplers.

The patch turns a draw of 0 into 1, which makes the sample 0. Every other sample for a key stays as
it is.
"""

from __future__ import annotations

from autopatch import Patch

from .. import sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

OLD, NEW, FIXED = "lax.log(u)", "lax.log(jnp.where(u == 0, 1, u))", "u == 0"
patch.edit(sampling.SAMPLERS, OLD, NEW, "_rayleigh", fixed=FIXED).otherwise(
    sampling.OLD_SAMPLERS, OLD, NEW, "_rayleigh", fixed=FIXED
)


def draws_a_zero(key: Any, scale: Any, shape: Any = None, dtype: Any = None, **kwargs: Any) -> bool:
    return sampling.draws_a_zero(key, scale, shape, float if dtype is None else dtype)


@patch.after(sampling.SAMPLERS, sampling.OLD_SAMPLERS)
def watch(module: ModuleType) -> None:
    if "_rayleigh" in vars(module):
        patch.watch(module, "rayleigh", when=draws_a_zero)
