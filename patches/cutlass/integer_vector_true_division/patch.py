"""`/` on two integer register vectors gives elements without their fractions: 5 / 2 reads as 2.

The quotient is computed in floating point, as for scalars, but the result still calls itself an
integer vector. Reading an element then truncates it, and most other uses fail to compile.

The patch gives the result the type that it has. For an integer quotient, write `//`.

It was found by comparing the operators of vectors with those of scalars.
"""

from __future__ import annotations

from autopatch import Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.2",
    distribution="nvidia-cutlass-dsl",
)


def divides_integers(self: Any, op: Any, other: Any, *_args: Any, **_kwargs: Any) -> bool:
    if getattr(op, "__name__", None) != "truediv" or self.dtype.is_float:
        return False
    kind = getattr(other, "dtype", other)
    return not (isinstance(other, float) or getattr(kind, "is_float", False))


@patch.probe
def takes_the_type_of_the_operands(module: ModuleType) -> bool:
    owner = user_ops.vector_module(module)
    return patch.finds(owner, "TensorSSA._apply_op", faulty="res_type", fixed="truediv")


@patch.after("cutlass.cute")
def fix(cute: ModuleType) -> None:
    module = user_ops.vector_module(cute)

    @patch.wrap(module.TensorSSA, "_apply_op", when=divides_integers)
    def divide(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        dtype = module.Numeric.from_mlir_type(result.type.element_type)
        return module.TensorSSA(result, result.shape, dtype) if dtype.is_float else result
