"""`jax.random.bernoulli` and `choice` draw from the wrong distribution for a bfloat16 `p`.

They compare `p` with a uniform draw of the same type, which has only 128 values, or 1024 in
float16. An event with a probability of 0.001 happens 0.8 % of the time, and of 1000 equally likely
elements, `choice` only ever returns 128. It was found by looking for the fault of
`categorical_bfloat16_biased` in the other samplers.

The patch casts a half-precision `p` to float32. It is opt-in, because every draw with such a `p`
changes for a given key.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import arguments, sampling

patch = Patch(kind="wrong-result", affects=">=0.4.30", opt_in=True)


def is_between_draws(p: Any) -> bool:
    """A probability such as 0.5, which is one of the draw's values, is met exactly."""
    if not arguments.is_half_precision(p):
        return False
    known, draws = arguments.floats(p), 2 ** (arguments.HALF_PRECISION[arguments.type_name(p)] - 1)
    return known is None or bool((known * draws % 1).any())


NAMES = {"_at_least_float32": sampling.at_least_float32}
for function, old, new in [
    (
        "bernoulli",
        "lax.convert_element_type(p, dtype)",
        "_at_least_float32(lax.convert_element_type(p, dtype))",
    ),
    ("choice", "promote_dtypes_inexact(p)", "promote_dtypes_inexact(_at_least_float32(p))"),
]:
    patch.edit(sampling.SAMPLERS, old, new, function, names=NAMES, when=is_between_draws).otherwise(
        sampling.OLD_SAMPLERS, old, new, function, names=NAMES, when=is_between_draws
    )
