"""`jax.scipy.stats.expon.ppf` gives wrong quantiles or NaN unless `loc` is 0 and `scale` is 1.

It shifts and scales the probability instead of the quantile.

The patch asks it for the standard quantile, and shifts and scales that.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.5.1,<0.10.1",
    upstream="https://github.com/jax-ml/jax/pull/36903",
)


@patch.probe
def scales_the_probability(module: ModuleType) -> bool:
    return patch.finds(
        module, "ppf", faulty="lax.div(lax.sub(loc, q), scale)", fixed="lax.log1p(lax.neg(q))"
    )


def shifts_or_scales(q: Any = None, loc: Any = 0, scale: Any = 1) -> bool:
    if arguments.is_differentiated(loc) or arguments.is_differentiated(scale):
        return True  # These gradients are wrong at 0 and 1 too.
    loc, scale = arguments.values(loc), arguments.values(scale)
    return loc is None or scale is None or bool((loc != 0).any() or (scale != 1).any())


@patch.after("jax._src.scipy.stats.expon")
def scale_the_quantile(module: ModuleType) -> None:
    from jax._src.numpy.util import promote_args_inexact

    @patch.wrap(module, "ppf", when=shifts_or_scales)
    def ppf(original: Any, /, q: Any, loc: Any = 0, scale: Any = 1) -> Any:
        q, loc, scale = promote_args_inexact("expon.ppf", q, loc, scale)
        # Adding a loc of 0 would turn the -0.0 that jax gives for q = 0 into 0.0.
        return original(q) * scale - (0 - loc)

    wrapping.republish(patch, module, "ppf", "jax.scipy.stats.expon")
