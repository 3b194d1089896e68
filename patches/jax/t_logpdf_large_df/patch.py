"""`jax.scipy.stats.t.logpdf` and `pdf` lose their normalising constant for a large `df`.

The constant is the difference of two large logarithms of the gamma function. In float32 it is off
by 0.01 at a `df` of 30,000, and gone altogether at ten million. A comparison with SciPy shows it.

Where the difference loses half its digits, the patch uses Stirling's series for it. That is above a
`df` of 724 in float32, 17 million in float64, and 8 in float16. Any smaller `df` gives the same
bits.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12.1")


def is_large(df: Any, dtype: Any) -> Any:
    from jax import dtypes

    return df > 1 / (4 * float(dtypes.finfo(dtype).eps) ** 0.5)


def normalizer(by_gamma: Any, df: Any, scale: Any) -> Any:
    """The logarithm of the number by which the density is divided."""
    import math

    import jax.numpy as jnp

    large = is_large(df, df.dtype)
    inverse, scale = 1 / jnp.where(large, df, 1), jnp.where(large, abs(scale), 1)
    series = jnp.log(scale) + math.log(2 * math.pi) / 2 + inverse / 4 - inverse**3 / 24
    return jnp.where(large, series, by_gamma)


def has_a_large_df(df: Any) -> bool:
    known = arguments.floats(df)
    return known is not None and bool(is_large(known, df.dtype).any())


patch.edit(
    "jax._src.scipy.stats.t",
    "lax.neg(lax.add(normalize_term,",
    "lax.neg(lax.add(_normalizer(normalize_term, df, scale),",
    "logpdf",
    fixed="betaln(",
    names={"_normalizer": normalizer},
    when=has_a_large_df,
)
