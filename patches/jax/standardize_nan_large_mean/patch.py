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


def shifts(x: Any, axis: Any, where: Any, epsilon: Any, numpy: Any) -> Any:
    """The mean of each row that loses its variance to rounding, and 0 for the others."""
    from jax import dtypes

    wide = arguments.at_least_float32(x)
    mean, mean_square = (
        numpy.mean(each, axis, keepdims=True, where=where) for each in (wide, wide * wide)
    )
    noise = ROUNDINGS * float(dtypes.finfo(x.dtype).eps) * mean * mean
    is_lost = mean_square - mean * mean + numpy.asarray(epsilon, wide.dtype) < noise
    return numpy.where(is_lost, mean, 0).astype(x.dtype)


def centred(x: Any, axis: Any, where: Any, epsilon: Any) -> Any:
    """A shift changes neither the result nor the gradient, and leaves jax's arithmetic as it is."""
    import jax

    if "float" not in arguments.type_name(x):
        return x
    return x - shifts(jax.lax.stop_gradient(x), axis, where, epsilon, jax.numpy)


MODULE = "jax._src.nn.functions"
patch.edit(
    MODULE,
    "mean = jnp.mean(x,",
    "x = _centred(x, axis, where, epsilon) if variance is None else x; mean = jnp.mean(x,",
    "standardize",
    fixed="jnp.clip(variance, 0)",
    names={"_centred": centred},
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
    return bool(shifts(known, axis, mask, epsilon, np).any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "standardize", when=loses_a_variance)
