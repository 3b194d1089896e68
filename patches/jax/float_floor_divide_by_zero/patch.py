"""Floating-point `x // 0.0` is NaN where NumPy gives inf or -inf.

jax subtracts the remainder, which is NaN for a divisor of zero, before it divides. The quotient of
`divmod` has the same fault.

Where the divisor is zero, the patch makes the quotient `x / 0.0`. The remainder stays NaN, and the
gradient zero. If the patch comes late, through `autopatch.install()`, shapes that were already
traced keep the old code until `jax.clear_caches()`.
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
    affects=">=0.4.30,<0.10.2",
    upstream="https://github.com/jax-ml/jax/pull/38017",
)


@patch.probe
def always_subtracts_the_remainder(module: ModuleType) -> bool:
    return patch.finds(
        module, "_float_divmod", faulty="lax.div(lax.sub(x1, mod), x2)", fixed="x2 == 0"
    )


def divides_by_zero(x1: Any = None, x2: Any = None, *args: Any, **kwargs: Any) -> bool:
    dividend, divisor = arguments.values(x1), arguments.values(x2)
    if dividend is None or divisor is None or "float" not in f"{dividend.dtype}{divisor.dtype}":
        return False
    return bool(((divisor == 0) & (abs(dividend) > 0)).any())


@patch.after("jax._src.numpy.ufuncs")
def divide_by_zero_directly(module: ModuleType) -> None:
    for name in ("floor_divide", "divmod"):
        patch.watch(module, name, when=divides_by_zero)

    @patch.wrap(module, "_float_divmod")
    def _float_divmod(original: Any, /, x1: Any, x2: Any) -> Any:
        import jax.numpy as jnp
        from jax import lax

        quotient, remainder = original(x1, x2)
        # The second test gives the mask the quotient's sharding, which an explicit mesh demands.
        by_zero = (x2 == 0) & jnp.isnan(quotient)
        # Rounding keeps inf and NaN, and has no gradient through which they could leak.
        return jnp.where(by_zero, lax.round(lax.div(x1, x2)), quotient), remainder
