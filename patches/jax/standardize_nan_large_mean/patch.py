"""`jax.nn.standardize` returns NaN for finite data with a large mean and a small variance.

It takes the variance as `mean(x**2) - mean(x)**2`, which rounding can push below `-epsilon`, and
then takes its square root. Where rounding goes the other way, the result is finite and as wrong.

For the rows whose variance is less than eight roundings of the squared mean, the patch subtracts
the mean first. That is a mean of 1024 standard deviations in float32, 11 in float16 and 4 in
bfloat16. Other rows keep their bits. With a `mean` from the caller, or integer input, a negative
variance is no matter of rounding, and the NaN stays.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.8.2",
    upstream="https://github.com/jax-ml/jax/issues/30426",
)

ROUNDINGS = 8


def lost_rows(x: Any, axis: Any, where: Any, epsilon: Any, numpy: Any) -> tuple[Any, Any]:
    """Which rows lose their variance to rounding, and the means of all."""
    from jax import dtypes

    wide = arguments.at_least_float32(x)
    mean, mean_square = (
        numpy.mean(each, axis, keepdims=True, where=where) for each in (wide, wide * wide)
    )
    noise = ROUNDINGS * float(dtypes.finfo(x.dtype).eps) * mean * mean
    return mean_square - mean * mean + numpy.asarray(epsilon, wide.dtype) < noise, mean


# XLA rounds healthy rows differently if a half-precision variance is corrected, or a wider input is
# shifted. So each precision gets the other of the two.
def centred(x: Any, axis: Any, where: Any, epsilon: Any) -> Any:
    """A shift changes neither the result nor the gradient."""
    import jax

    if "float16" not in arguments.type_name(x):
        return x
    is_lost, mean = lost_rows(jax.lax.stop_gradient(x), axis, where, epsilon, jax.numpy)
    return x - jax.numpy.where(is_lost, mean, 0).astype(x.dtype)


def corrected(variance: Any, x: Any, mean: Any, axis: Any, where: Any, epsilon: Any) -> Any:
    import jax
    import jax.numpy as jnp

    if arguments.type_name(x) not in ("float32", "float64"):
        return variance
    rough, x, mean = jax.lax.stop_gradient((variance, x, mean))
    is_lost = (
        rough + jnp.asarray(epsilon, x.dtype)
        < ROUNDINGS * float(jnp.finfo(x.dtype).eps) * mean * mean
    )
    accurate = jnp.mean(jnp.square(x - mean), axis, keepdims=True, where=where)
    # Both formulas have one derivative. A second path to it would move every row's last bits.
    return variance - jnp.where(is_lost, rough, 0) + jnp.where(is_lost, accurate, 0)


MODULE, FIXED = "jax._src.nn.functions", "jnp.clip(variance, 0)"
patch.edit(MODULE, "if mean is None:", "if own_mean := mean is None:", "standardize", fixed=FIXED)
patch.edit(
    MODULE,
    "mean = jnp.mean(x,",
    "x = _centred(x, axis, where, epsilon) if variance is None else x; mean = jnp.mean(x,",
    "standardize",
    fixed=FIXED,
    names={"_centred": centred},
)
patch.edit(
    MODULE,
    "- jnp.square(mean)",
    "- jnp.square(mean); variance = "
    "_corrected(variance, x, mean, axis, where, epsilon) if own_mean else variance",
    "standardize",
    fixed=FIXED,
    names={"_corrected": corrected},
)


def loses_a_variance(
    x: Any = None,
    axis: Any = -1,
    mean: Any = None,
    variance: Any = None,
    epsilon: Any = 1e-5,
    where: Any = None,
) -> bool:
    import numpy as np

    known, mask, epsilon = map(arguments.values, (x, True if where is None else where, epsilon))
    if mean is not None or variance is not None or "float" not in arguments.type_name(known):
        return False
    if mask is None or epsilon is None:
        return False
    return bool(lost_rows(known, axis, mask, epsilon, np)[0].any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "standardize", when=loses_a_variance)
