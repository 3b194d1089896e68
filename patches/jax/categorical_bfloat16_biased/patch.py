"""`jax.random.categorical` almost never draws unlikely classes from bfloat16 logits.

It adds Gumbel noise in the type of the logits, where the noise has 128 values and a short upper
tail. A tail with 25 % of the mass is drawn 0.9 % of the time. float16 has the same fault, less so.

The patch casts half-precision logits to float32, so a key draws from them what it draws from their
float32 copy. Logits of other types keep their draws.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30",
    upstream="https://github.com/jax-ml/jax/issues/30879",
)


def has_half_precision(logits: Any) -> bool:
    return arguments.is_half_precision(logits)


OLD, NEW = "jnp.asarray(logits)", "_at_least_float32(jnp.asarray(logits))"
NAMES = {"_at_least_float32": arguments.at_least_float32}
patch.edit(
    sampling.SAMPLERS, OLD, NEW, "categorical", names=NAMES, when=has_half_precision
).otherwise(sampling.OLD_SAMPLERS, OLD, NEW, "categorical", names=NAMES, when=has_half_precision)
