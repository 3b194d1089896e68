"""`jax.scipy.stats.norm.isf` is inaccurate for small `q`, and gives inf below 3e-8 in float32.

It computes `ppf(1 - q)`, and the subtraction rounds a small `q` away. A comparison with SciPy shows
it.

Where the subtraction loses half the digits of `q`, the patch mirrors `ppf(q)` about the mean
instead. That is below 3.5e-4 in float32, and 1.5e-8 in float64. Any larger `q` gives the same bits.
"""

from __future__ import annotations

import math

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12")


@patch.probe
def subtracts_from_one(module: ModuleType) -> bool:
    return patch.finds(module, "isf", faulty="lax.sub(_lax_const(q, 1), q)", fixed="-ppf(q, -loc")


def is_small(q: Any) -> Any:
    from jax._src import dtypes

    epsilon = float(dtypes.finfo(dtypes.canonicalize_dtype(q.dtype)).eps)
    return (q > 0) & (q < math.sqrt(epsilon))


def has_a_small_probability(q: Any = None, *args: Any, **kwargs: Any) -> bool:
    known = arguments.values(q)
    return "float" in arguments.type_name(known) and bool(is_small(known).any())


@patch.after("jax._src.scipy.stats.norm")
def mirror_the_quantile(module: ModuleType) -> None:
    from jax._src.numpy.util import promote_args_inexact

    @patch.wrap(module, "isf")
    def isf(_original: Any, /, q: Any, loc: Any = 0, scale: Any = 1) -> Any:
        import jax.numpy as jnp

        (q,) = promote_args_inexact("norm.isf", q)
        small = is_small(q)
        # One call serves both cases. With two, the compiler would round the healthy one anew.
        signed_scale = jnp.where(small, -1.0 * scale, 1.0 * scale)
        return module.ppf(jnp.where(small, q, 1 - q), loc, signed_scale)

    patch.watch(module, "isf", when=has_a_small_probability)
    wrapping.republish(patch, module, "isf", "jax.scipy.stats.norm")
