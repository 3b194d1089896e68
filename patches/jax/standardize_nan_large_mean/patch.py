"""`jax.nn.standardize` returns NaN for finite data with a large mean and a small variance.

It takes the variance as `mean(x**2) - mean(x)**2`, which rounding can push below `-epsilon`, and
then takes its square root.

The patch raises a negative variance to 0, as upstream's fix does. That also moves results whose
variance was negative by less than `epsilon`. The result is finite but no more accurate: for such
data, pass `variance=jnp.var(...)`. A variance that the caller gives is used as it is.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(
    kind="wrong-result",
    affects=">=0.5,<0.8.2",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/issues/30426",
)


@patch.probe
def uses_the_variance_unclipped(module: ModuleType) -> bool:
    return "-jnp.square(mean)return" in probing.code_of(patch, module, "standardize")


@patch.after("jax._src.nn.functions")
def clip_the_variance(module: ModuleType) -> None:
    @wrapping.wrap_jitted(patch, module, "standardize", static_argnames=("axis",))
    def standardize(
        original: Any,
        /,
        x: Any,
        axis: Any = -1,
        mean: Any = None,
        variance: Any = None,
        epsilon: Any = 1e-5,
        where: Any = None,
    ) -> Any:
        import jax.numpy as jnp
        from jax._src.numpy.util import check_arraylike, check_arraylike_or_none

        if variance is None:
            check_arraylike("standardize", x)
            check_arraylike_or_none("standardize", mean, where)
            if mean is None:
                mean = jnp.mean(x, axis, keepdims=True, where=where)
            variance = jnp.mean(jnp.square(x), axis, keepdims=True, where=where) - jnp.square(mean)
            if not jnp.iscomplexobj(variance):
                # jnp.maximum would halve the gradient where the variance is exactly 0.
                variance = jnp.where(variance < 0, 0, variance)
        return original(x, axis, mean, variance, epsilon, where)

    wrapping.republish(patch, module, "standardize", "jax.nn")
