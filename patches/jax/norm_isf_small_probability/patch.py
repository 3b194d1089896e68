"""`jax.scipy.stats.norm.isf` is inaccurate for small `q`, and gives inf below 3e-8 in float32.

It computes `ppf(1 - q)`, and the subtraction rounds a small `q` away.

Below 0.5 the patch mirrors `ppf(q)` about the mean instead. Results for any such `q` can move in
their last digits, since `1 - q` was rounded there too. From 0.5 up they are the same.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(kind="wrong-result", affects=">=0.5,<0.12", tested="0.12.1")


@patch.probe
def subtracts_from_one(module: ModuleType) -> bool:
    return "ppf(lax.sub(_lax_const(q,1),q)," in probing.code_of(patch, module, "isf")


@patch.after("jax._src.scipy.stats.norm")
def mirror_the_quantile(module: ModuleType) -> None:
    from jax._src.numpy.util import promote_args_inexact

    @patch.wrap(module, "isf")
    def isf(original: Any, /, q: Any, loc: Any = 0, scale: Any = 1) -> Any:
        import jax.numpy as jnp

        (q,) = promote_args_inexact("norm.isf", q)
        is_exact = q >= 0.5  # There 1 - q loses nothing.
        sign = jnp.where(is_exact, 1, -1).astype(q.dtype)
        return module.ppf(jnp.where(is_exact, 1 - q, q), loc, sign * scale)

    wrapping.republish(patch, module, "isf", "jax.scipy.stats.norm")
