"""`abs()` of a run-time unsigned value negates it if its top bit is set: abs(Uint8(200)) is 56.

The DSL emits the signed absolute value for every integer type.

The patch returns an unsigned value unchanged, as the DSL does for a constant. It covers `abs()`
of scalars, of `TensorSSA` and of `Vector`, and `cute.math.abs`, `absf` and `absi`. A bare IR value
that carries no signedness still counts as signed.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.5,!=4.5.0.dev0",
    distribution="nvidia-cutlass-dsl",
)

_ARITH_MODULES = ("cutlass._mlir_helpers.arith", "cutlass.base_dsl._mlir_helpers.arith")


@patch.probe
def ignores_signedness(module: ModuleType) -> bool:
    import sys

    # Every hook's module has imported this one, where the signed operation is emitted.
    for helpers in map(sys.modules.get, _ARITH_MODULES):
        if helpers and hasattr(helpers, "ArithValue"):
            return patch.finds(helpers, "ArithValue.__abs__", faulty="absi", fixed="signed")
    raise CannotTell("the DSL's arithmetic has moved")


def _is_unsigned(value: Any) -> bool:
    # A type knows best: the flag of an IR value outlives a cast between types of one width.
    dtype = getattr(value, "dtype", None)
    if hasattr(dtype, "is_float"):
        return getattr(dtype, "signed", None) is False
    if getattr(value, "signed", None) is not False or value.is_float:
        return False
    return bool(getattr(value.type, "element_type", value.type).width > 1)


def _keep_unsigned(original: Callable[..., Any], x: Any, *args: Any, **kwargs: Any) -> Any:
    return x if _is_unsigned(x) else original(x, *args, **kwargs)


def _is_unsigned_at_run_time(x: Any, *_args: Any, **_kwargs: Any) -> bool:
    return _is_unsigned(x) and not isinstance(getattr(x, "value", None), int)


@patch.after("cutlass._mlir_helpers.arith", "cutlass.base_dsl._mlir_helpers.arith")
def fix_ir_values(module: ModuleType) -> None:
    user_ops.wrap_op(patch, module, module.ArithValue, "__abs__")(_keep_unsigned)
    patch.watch(module.ArithValue, "__abs__", when=_is_unsigned_at_run_time)


@patch.after("cutlass.base_dsl.typing")
def fix_scalars(module: ModuleType) -> None:
    @user_ops.wrap_op(patch, module, module.Integer, "__abs__")
    def absolute(original: Callable[..., Any], self: Any, **kwargs: Any) -> Any:
        if not self.signed:
            return type(self)(self)
        if getattr(self.value, "signed", None) is False:
            self = type(self)(self.ir_value())  # cast from unsigned: renew the flag
        return original(self, **kwargs)

    patch.watch(module.Integer, "__abs__", when=_is_unsigned_at_run_time)


@patch.after("cutlass.cute.tensor")
def fix_tensors(module: ModuleType) -> None:
    if "__abs__" in vars(module.TensorSSA):  # inherited before 4.6
        user_ops.wrap_op(patch, module, module.TensorSSA, "__abs__")(_keep_unsigned)
        patch.watch(module.TensorSSA, "__abs__", when=_is_unsigned_at_run_time)


@patch.after("cutlass._mlir_helpers.math", optional=True)  # It came with 4.6.
def fix_math(module: ModuleType) -> None:
    for name in ("abs", "absi"):
        user_ops.wrap_op(patch, module, module, name)(_keep_unsigned)
        patch.watch(module, name, when=_is_unsigned_at_run_time)
