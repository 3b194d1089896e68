"""`jax.scipy.stats.multinomial.logpmf` gives -inf, and `pmf` 0, for a batch of valid counts.

It compares `n` with the sum of the whole batch instead of the sum of each row. A comparison with
SciPy shows it.

For a batch, the patch maps the function over the rows, and `n` and `p` broadcast against them as
in SciPy. A single row goes to the function as before.
"""

from __future__ import annotations

from autopatch import Patch

from .. import wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12")


@patch.probe
def sums_the_whole_batch(module: ModuleType) -> bool:
    return patch.finds(
        module, "logpmf", faulty="jnp.equal(jnp.sum(x), n)", fixed="jnp.sum(x, axis=-1"
    )


def has_several_rows(x: Any = None, *args: Any, **kwargs: Any) -> bool:
    return any(length != 1 for length in getattr(x, "shape", ())[:-1])


@patch.after("jax._src.scipy.stats.multinomial")
def check_each_row(module: ModuleType) -> None:
    from jax._src.numpy.util import check_arraylike

    @patch.wrap(module, "logpmf", when=has_several_rows)
    def logpmf(original: Any, /, x: Any, n: Any, p: Any) -> Any:
        import jax.numpy as jnp

        check_arraylike("multinomial.logpmf", x, n, p)  # vectorize would let a list through.
        # p has an axis of its own, because jax broadcasts a scalar or a single p along a row.
        signature = "(k),(),(m)->()" if getattr(p, "ndim", 0) else "(k),(),()->()"
        return jnp.vectorize(original, signature=signature)(x, n, p)

    wrapping.republish(patch, module, "logpmf", "jax.scipy.stats.multinomial")
