"""`TensorSSA.reduce` with MAX or MIN on integers ends in an internal compiler error.

It asks for the floating-point reduction whatever the element type, and the IR fails verification.

The patch asks for the signed or the unsigned one, as the element type says, in full and in
partial reductions. A full reduction returns a value of the element type, so that it keeps its
signedness in what follows. Other operations and floating-point elements are left alone.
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
    kind="crash",
    affects=">=4.2",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def knows_only_float_kinds(module: ModuleType) -> bool:
    owner = module if hasattr(module, "TensorSSA") else "cutlass.cute.tensor"
    return patch.finds(owner, "TensorSSA.reduce", faulty="MAXIMUMF", fixed="MAXSI")


@patch.after("cutlass.cute.tensor", "cutlass.cute.core")
def fix(module: ModuleType) -> None:
    tensor_class = getattr(module, "TensorSSA", None)
    if tensor_class is None or tensor_class.__module__ != module.__name__:
        return  # it moved out of core in 4.3

    from contextvars import ContextVar

    kinds = module.vector.CombiningKind
    signed_kinds = {module.ReductionOp.MAX: kinds.MAXSI, module.ReductionOp.MIN: kinds.MINSI}
    unsigned_kinds = {module.ReductionOp.MAX: kinds.MAXUI, module.ReductionOp.MIN: kinds.MINUI}
    # By the time that a reduction is built its operand has lost its signedness.
    wanted: ContextVar[Any] = ContextVar("integer_reduction_kind", default=None)

    def build(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        kind = wanted.get()
        if kind is not None:
            args = tuple(kind if isinstance(arg, kinds) else arg for arg in args)
        return original(*args, **kwargs)

    patch.wrap(module.vector, "reduction")(build)
    patch.wrap(module.vector, "multi_reduction")(build)

    @user_ops.wrap_op(patch, module, tensor_class, "reduce")
    def reduce(
        original: Callable[..., Any], self: Any, op: Any, init_val: Any, *args: Any, **kwargs: Any
    ) -> Any:
        dtype = self.dtype
        is_extreme = isinstance(op, module.ReductionOp) and op in signed_kinds
        if not (is_extreme and issubclass(dtype, module.Integer)):
            return original(self, op, init_val, *args, **kwargs)
        if isinstance(init_val, int):
            init_val = dtype(init_val)  # old releases would make it an Int32 first
        # Boolean calls itself signed, which would put True below False.
        token = wanted.set(
            (signed_kinds if dtype.signed and dtype.width > 1 else unsigned_kinds)[op]
        )
        try:
            result = original(self, op, init_val, *args, **kwargs)
        finally:
            wanted.reset(token)
        return result if isinstance(result, tensor_class) else dtype(result)
