"""`jax.scipy.stats.norm.isf` is inaccurate for small `q`, and gives inf below 3e-8 in float32.

It computes `ppf(1 - q)`, and the subtraction rounds a small `q` away.

The patch uses the symmetry of the distribution instead, as upstream's fix does. Results for any
`q` below 0.5 can move in their last digits, since `1 - q` was rounded there too.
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
        if not jnp.issubdtype(jnp.result_type(scale), jnp.inexact):
            scale = jnp.asarray(scale, q.dtype)  # An unsigned or boolean scale has no negative.
        return module.ppf(q, loc, -scale)

    wrapping.republish(patch, module, "isf", "jax.scipy.stats.norm")
