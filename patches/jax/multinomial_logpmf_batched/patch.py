"""`jax.scipy.stats.multinomial.logpmf` gives -inf, and `pmf` 0, for a batch of valid counts.

It compares `n` with the sum of the whole batch instead of the sum of each row.

For a batch, the patch maps the function over the rows, and `n` and `p` broadcast against them as
in SciPy. A single row goes to the function as before.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(kind="wrong-result", affects=">=0.5,<0.12", tested="0.12.1")


@patch.probe
def sums_the_whole_batch(module: ModuleType) -> bool:
    return "jnp.equal(jnp.sum(x),n)" in probing.code_of(patch, module, "logpmf")


@patch.after("jax._src.scipy.stats.multinomial")
def check_each_row(module: ModuleType) -> None:
    from jax._src.numpy.util import check_arraylike

    @patch.wrap(module, "logpmf")
    def logpmf(original: Any, /, x: Any, n: Any, p: Any) -> Any:
        import jax.numpy as jnp

        if getattr(x, "ndim", 0) < 2:
            return original(x, n, p)
        check_arraylike("multinomial.logpmf", x, n, p)  # vectorize would let a list through.
        # p has an axis of its own, because jax broadcasts a scalar or a single p along a row.
        signature = "(k),(),(m)->()" if getattr(p, "ndim", 0) else "(k),(),()->()"
        return jnp.vectorize(original, signature=signature)(x, n, p)

    wrapping.republish(patch, module, "logpmf", "jax.scipy.stats.multinomial")
