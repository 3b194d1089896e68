"""`jax.random.bernoulli` and `choice` draw from the wrong distribution for a bfloat16 `p`.

They compare `p` with a uniform draw of the same type, which has only 128 values, or 1024 in
float16. An event with a probability of 0.001 happens 0.8 % of the time, and of 1000 equally likely
elements, `choice` only ever returns 128. It was found by looking for the fault of
`categorical_bfloat16_biased` in the other samplers.

The patch keeps that coarse draw, and adds a second, finer one that decides where `p` lies between
two of its values. So probabilities that the coarse draw meets exactly, such as 0.5 or 0.25, keep
every sample for a key. `choice` without replacement draws as it does from a float32 `p`.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

# An arbitrary number, far from the step counts that programs fold into their keys.
FINE_STREAM = 0x6B1A5ED7


def coarse_values(p: Any) -> int:
    """How many values a uniform draw of the type of `p` has."""
    return 1 << (arguments.HALF_PRECISION[arguments.type_name(p)] - 1)


def fine_draw(key: Any, shape: Any, **options: Any) -> Any:
    from jax import random

    return random.uniform(random.fold_in(key, FINE_STREAM), shape, "float32", **options)


def rounded_at_random(key: Any, p: Any, shape: Any, mode: str = "low", **options: Any) -> Any:
    """For each sample, one of the two coarse values around `p`, such that the mean is `p`."""
    if not arguments.is_half_precision(p):
        return p
    import jax.numpy as jnp

    steps = coarse_values(p) ** (2 if mode == "high" else 1)
    scaled = p.astype("float32") * steps
    below = jnp.floor(scaled)
    goes_up = fine_draw(key, shape, **options) < scaled - below
    return (jnp.where(goes_up, below + 1, below) / steps).astype(p.dtype)


def uniform_for(p: Any, key: Any, shape: Any, dtype: Any) -> Any:
    """For a half-precision `p`, a float32 draw whose leading bits are those of the coarse one."""
    import jax.numpy as jnp
    from jax import random

    if not arguments.is_half_precision(p):
        return random.uniform(key, shape, dtype)
    steps = coarse_values(p)
    fine = fine_draw(key, shape) * steps
    coarse = random.uniform(key, shape, p.dtype).astype("float32") * steps
    return (jnp.floor(coarse) + (fine - jnp.floor(fine))) / steps


NEW, OLD = sampling.SAMPLERS, sampling.OLD_SAMPLERS
NAMES = {
    "_at_least_float32": arguments.at_least_float32,
    "_rounded_at_random": rounded_at_random,
    "_uniform_for": uniform_for,
}
# `_bernoulli` gained `mode` in 0.6.1, and `sample_s` in 0.12.1.
ALIGN, TYPE = "_align_params(shape, sample_s, p)", "dtype = lax.dtype(p)"
ROUND = "; p = _rounded_at_random(key, p, shape, mode"
(
    patch.edit(NEW, ALIGN, f"{ALIGN}{ROUND}, out_sharding=sample_s)", "_bernoulli", names=NAMES)
    .otherwise(NEW, TYPE, f"{TYPE}{ROUND})", "_bernoulli", names=NAMES)
    .otherwise(OLD, TYPE, f"{TYPE}{ROUND})", "_bernoulli", names=NAMES)
    .otherwise(OLD, "< p", "< _rounded_at_random(key, p, shape)", "_bernoulli", names=NAMES)
)
for old, new in [
    ("promote_dtypes_inexact(p)", "promote_dtypes_inexact(_at_least_float32(p))"),
    ("uniform(key, shape, dtype=", "_uniform_for(p, key, shape, dtype="),
]:
    patch.edit(NEW, old, new, "choice").otherwise(OLD, old, new, "choice")


def is_between_draws(p: Any, mode: str = "low") -> bool:
    if not arguments.is_half_precision(p):
        return False
    known, steps = arguments.floats(p), coarse_values(p) ** (2 if mode == "high" else 1)
    return known is None or bool((known * steps % 1).any())


def biases_bernoulli(
    key: Any, p: Any = 0.5, shape: Any = None, mode: str = "low", **_: Any
) -> bool:
    return is_between_draws(p, mode)


def biases_choice(
    key: Any, a: Any, shape: Any = (), replace: bool = True, p: Any = None, *args: Any, **_: Any
) -> bool:
    known = arguments.floats(p) if replace and arguments.is_half_precision(p) else None
    if known is None:
        return arguments.is_half_precision(p)
    return bool((known / known.sum() * coarse_values(p) % 1).any())


@patch.after(NEW, OLD)
def watch(module: ModuleType) -> None:
    if "_bernoulli" in vars(module):
        patch.watch(module, "bernoulli", when=biases_bernoulli)
        patch.watch(module, "choice", when=biases_choice)
