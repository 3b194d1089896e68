"""`TensorSSA.to(Boolean)` gives False for 2, 4 or 0.5, so a mask made from numbers has holes.

The cast of a vector keeps the lowest bit of each element. That of a scalar compares with zero, as
C, NumPy and torch do.

The patch compares with zero. To pick the lowest bit, write `(x & 1).to(Boolean)`. Floating-point
types of fewer than 16 bits are left alone.

It was found by comparing the casts of vectors with those of scalars.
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


def is_cast_to_boolean(self: Any, dtype: Any, *_args: Any, **_kwargs: Any) -> bool:
    is_comparable = self.dtype.width >= (16 if self.dtype.is_float else 2)
    return getattr(dtype, "__name__", None) == "Boolean" and is_comparable


@patch.probe
def casts_as_to_any_integer(module: ModuleType) -> bool:
    owner = user_ops.vector_module(module)
    return patch.finds(owner, "TensorSSA.to", faulty="int_to_int", fixed="Boolean")


@patch.after("cutlass.cute")
def fix(cute: ModuleType) -> None:
    module = user_ops.vector_module(cute)

    @user_ops.wrap_op(patch, module, module.TensorSSA, "to", when=is_cast_to_boolean)
    def to(_original: Callable[..., Any], /, self: Any, *_args: Any, **kwargs: Any) -> Any:
        import operator

        where = {name: kwargs.get(name) for name in ("loc", "ip")}
        return self._apply_op(operator.ne, self.dtype(0), **where)
