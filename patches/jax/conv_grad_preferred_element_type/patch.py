"""The gradient of a convolution raises TypeError when `preferred_element_type` is wider.

With bfloat16 operands and a float32 result, say, the backward pass of `lax.conv_general_dilated`
convolves the float32 cotangent with a bfloat16 operand, which jax does not allow.

The patch casts that operand to the cotangent's type, and the gradient to the type of the operand
it belongs to, as upstream's fix does. Convolutions of one type are differentiated as before.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=0.4.30,<0.10",
    upstream="https://github.com/jax-ml/jax/pull/36734",
)


@patch.probe
def transposes_without_a_cast(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "_conv_general_dilated_transpose_rhs",
        faulty="return conv_general_dilated(lhs, g,",
        fixed="g.dtype != lhs.dtype",
    )


@patch.after("jax._src.lax.convolution")
def cast_around_the_transpose(module: ModuleType) -> None:
    from jax._src.interpreters import ad

    original = ad.primitive_transposes[module.conv_general_dilated_p]

    def cast(value: Any, dtype: Any) -> Any:
        from jax import lax

        if value is None or ad.is_undefined_primal(value) or isinstance(value, ad.Zero):
            return value
        return lax.convert_element_type(value, dtype)

    def transpose(cotangent: Any, lhs: Any, rhs: Any, **params: Any) -> Any:
        narrow = (lhs if ad.is_undefined_primal(lhs) else rhs).aval.dtype
        if isinstance(cotangent, ad.Zero) or cotangent.dtype == narrow:
            return original(cotangent, lhs, rhs, **params)
        wide = cotangent.dtype
        gradients = original(cotangent, cast(lhs, wide), cast(rhs, wide), **params)
        return tuple(cast(gradient, narrow) for gradient in gradients)

    patch.set_item(ad.primitive_transposes, module.conv_general_dilated_p, transpose)
