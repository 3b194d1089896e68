"""The gradient of `expm1`, and so of `elu`, `selu` and `celu`, is 0 for negative input.

The rule adds 1 to the result, which has been rounded to about -1. In bfloat16 the gradient is
coarse below -3.5 and 0 below -6.3; in float32, below -14.6 and -17.4.

Where that sum is off by more than a sixteenth, the patch uses `exp(x)`. Every other gradient keeps
its bits. Differentiating costs one more exponential for each element.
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
    affects=">=0.4.30,<0.12",
    upstream="https://github.com/jax-ml/jax/issues/39794",
)

TOLERANCE = 1 / 16


@patch.probe
def adds_one_to_the_result(module: ModuleType) -> bool:
    return patch.finds(
        "jax._src.lax.lax",
        faulty="mul(g, add(ans, _one(ans)))",
        fixed="expm1_p, lambda g, ans, x, accuracy: mul(g, exp(x,",
    )


def loses_its_gradient(x: Any = None, *args: Any, **kwargs: Any) -> bool:
    import numpy as np

    known = arguments.floats(x) if arguments.is_differentiated(x) else None
    if known is None:
        return False
    negative = known[known < 0]
    exact, rounded = (
        each.astype(x.dtype).astype(float) for each in (np.exp(negative), np.expm1(negative))
    )
    return bool((abs(rounded + 1 - exact) > TOLERANCE * exact).any())


@patch.after("jax._src.lax.lax")
def use_the_exponential(lax: ModuleType) -> None:
    from jax._src.interpreters import ad

    original = ad.primitive_jvps[lax.expm1_p]

    def differentiate(primals: Any, tangents: Any, **params: Any) -> Any:
        (x,), (tangent,) = primals, tangents
        is_real = lax.dtype(x).kind != "c"
        if isinstance(tangent, ad.Zero) or not is_real or params.get("accuracy") is not None:
            return original(primals, tangents, **params)
        result = lax.expm1_p.bind(x, **params)
        zero, one, tolerance = (lax._const(x, number) for number in (0, 1, TOLERANCE))
        rounded, exact = lax.add(result, one), lax.exp(lax.min(x, zero))
        is_off = lax.gt(lax.abs(lax.sub(rounded, exact)), lax.mul(exact, tolerance))
        # A choice in half precision would round a sum that the compiler otherwise keeps in float32.
        choices = map(arguments.at_least_float32, (exact, rounded))
        slope = lax.select(lax.bitwise_and(lax.lt(x, zero), is_off), *choices)
        if arguments.is_half_precision(rounded):
            slope = lax.convert_element_type(slope, rounded.dtype)
        return result, lax.mul(tangent, slope)

    patch.set_item(ad.primitive_jvps, lax.expm1_p, differentiate)
    patch.watch(lax, "expm1", when=loses_its_gradient)


# These are jitted, so `lax.expm1` sees no values beneath them.
@patch.after("jax._src.numpy.ufuncs")
def watch_expm1(module: ModuleType) -> None:
    patch.watch(module, "expm1", when=loses_its_gradient)


@patch.after("jax._src.nn.functions")
def watch_activations(module: ModuleType) -> None:
    for name in ("elu", "selu"):
        patch.watch(module, name, when=loses_its_gradient)
