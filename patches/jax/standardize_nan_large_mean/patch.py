"""`jax.nn.standardize` returns NaN for finite data with a large mean and a small variance.

It takes the variance as `mean(x**2) - mean(x)**2`, which rounding can push below `-epsilon`, and
then takes its square root.

For just those rows, the patch takes the mean squared deviation instead, which is accurate. Every
result that was finite keeps its bits, inaccurate as it may be for such data: to be sure, pass
`variance=jnp.var(...)`. With a `mean` from the caller, or integer input, a negative variance is no
matter of rounding, and the NaN stays.

One exception is known: on jax 0.4.30, healthy bfloat16 results do not keep their bits.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import arguments

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.8.2",
    upstream="https://github.com/jax-ml/jax/issues/30426",
)


def usable_variance(variance: Any, x: Any, mean: Any, axis: Any, where: Any, epsilon: Any) -> Any:
    import jax.numpy as jnp
    from jax.lax import stop_gradient

    if not jnp.issubdtype(jnp.result_type(x), jnp.floating):
        return variance
    accurate = jnp.mean(jnp.square(x - mean), axis, keepdims=True, where=where)
    is_negative = variance + epsilon <= 0
    # Both formulas have one derivative. A second path to it would move every row's last bits.
    old, new = (stop_gradient(jnp.where(is_negative, each, 0)) for each in (variance, accurate))
    return variance - old + new


MODULE, FIXED = "jax._src.nn.functions", "jnp.clip(variance, 0)"
patch.edit(MODULE, "if mean is None:", "if own_mean := mean is None:", "standardize", fixed=FIXED)
patch.edit(
    MODULE,
    "- jnp.square(mean)",
    "- jnp.square(mean); variance = "
    "_usable_variance(variance, x, mean, axis, where, epsilon) if own_mean else variance",
    "standardize",
    fixed=FIXED,
    names={"_usable_variance": usable_variance},
)


def has_a_negative_variance(
    x: Any = None,
    axis: Any = -1,
    mean: Any = None,
    variance: Any = None,
    epsilon: Any = 1e-5,
    where: Any = None,
) -> bool:
    import jax

    known, mask, epsilon = map(arguments.values, (x, True if where is None else where, epsilon))
    if mean is not None or variance is not None or "float" not in arguments.type_name(known):
        return False
    if mask is None or epsilon is None:
        return False
    # The sign is a matter of rounding, so jax must do the sums.
    with jax.ensure_compile_time_eval():
        first, second = (
            jax.numpy.mean(jax.numpy.asarray(known) ** n, axis, where=mask) for n in (1, 2)
        )
        return bool((second - first**2 + epsilon <= 0).any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "standardize", when=has_a_negative_variance)
