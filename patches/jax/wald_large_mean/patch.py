"""`jax.random.wald` gives zero, negative or infinite samples for a large mean.

It gets the smaller root of a quadratic as the difference of two nearly equal terms. In float32, a
mean of 1000 spoils many samples, and half precision fails sooner. It was found by comparing with
SciPy.

The patch also gets that root by a division, in at least float32. It uses it where the difference is
off by more than a sixty-fourth, or overflows. Every other sample for a key stays as it is.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

TOLERANCE = 1 / 64


def accurate(sample: Any, root: Any, mean: Any, square: Any, uniform: Any) -> Any:
    """`square` is that of the normal draw. The roots are `mean / ratio` and `mean * ratio`."""
    import jax.numpy as jnp

    root, mean, square, uniform = map(arguments.at_least_float32, (root, mean, square, uniform))
    half = mean * square / 2
    ratio = 1 + half + jnp.sqrt(half) * jnp.sqrt(half + 2)
    exact = jnp.where(uniform * (1 + ratio) <= ratio, mean / ratio, mean * ratio)
    is_close = (abs(root * ratio - mean) <= TOLERANCE * mean) & jnp.isfinite(sample)
    return jnp.where(is_close | ~jnp.isfinite(exact), sample, exact.astype(sample.dtype))


OLD, NEW, NAMES = "return w", "return _accurate(w, x, mean, y, z)", {"_accurate": accurate}
patch.edit(sampling.SAMPLERS, OLD, NEW, "_wald", names=NAMES).otherwise(
    sampling.OLD_SAMPLERS, OLD, NEW, "_wald", names=NAMES
)


def has_a_large_mean(key: Any, mean: Any, shape: Any = None, dtype: Any = None, **_: Any) -> bool:
    """Whether a normal draw of 3 would lose the root: its error is that of `(9 * mean)**2 / 2`."""
    from jax import dtypes

    known = arguments.values(mean)
    epsilon = float(dtypes.finfo(dtypes.canonicalize_dtype(dtype or float)).eps)
    return known is not None and bool((9.0 * known.max()) ** 2 / 2 * epsilon > TOLERANCE)


@patch.after(sampling.SAMPLERS, sampling.OLD_SAMPLERS)
def watch(module: ModuleType) -> None:
    if "_wald" in vars(module):
        patch.watch(module, "wald", when=has_a_large_mean)
