"""What the patches of DTensor share. Its package moved in 2.5, and its dispatch to C++ in 2.10."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

DISPATCH = ("torch.distributed.tensor._dispatch", "torch.distributed._tensor._dispatch")
MATH_OPS = ("torch.distributed.tensor._ops._math_ops", "torch.distributed._tensor.ops.math_ops")


def package(part: str = "") -> ModuleType:
    loaded = next(name for name in DISPATCH if name in sys.modules)
    return importlib.import_module(loaded.removesuffix("._dispatch") + part)


def _source_beside(module: ModuleType, name: str) -> str:
    is_private = module.__name__.startswith("torch.distributed._tensor.")
    return f"torch.distributed.{'_tensor.ops.' if is_private else 'tensor._ops._'}{name}"


def math_ops_beside(module: ModuleType) -> str:
    return _source_beside(module, "math_ops")


def pointwise_ops_beside(module: ModuleType) -> str:
    return _source_beside(module, "pointwise_ops")


def pending(placement: Any) -> Any:
    """The reduction that is still due: "sum", "max" and so on, ("norm", p), or None."""
    if hasattr(placement, "norm_type"):
        return "norm", placement.norm_type
    return getattr(placement, "reduce_op", None)


def is_partial(value: Any) -> bool:
    return any(placement.is_partial() for placement in getattr(value, "placements", ()))


def reduced(tensor: Any) -> Any:
    """With its pending reductions done. Only for use below autograd."""
    import torch

    replicate = package().Replicate()
    placements = [replicate if each.is_partial() else each for each in tensor.placements]
    with torch.no_grad():
        return tensor.redistribute(placements=placements)


def with_local(like: Any, local: Any, placements: Any) -> Any:
    """A DTensor of the shape of `like` around this rank's part."""
    return package().DTensor.from_local(
        local, like.device_mesh, placements, run_check=False, shape=like.shape, stride=like.stride()
    )


def intercept(
    patch: Patch,
    module: ModuleType,
    operators: set[Any],
    when: Callable[..., bool],
    fix: Callable[..., Any],
    precise: bool = True,
) -> None:
    """Send the calls for which `when(*args)` holds to `fix(call, *args)`.

    Unless `when` is `precise`, `impact` is not told that those calls met the bug.
    """
    if hasattr(module.OpDispatcher, "dispatch"):

        def meets_the_bug(self: Any, op_call: Any, args: Any, kwargs: Any) -> bool:
            return op_call in operators and when(*args)

        @patch.wrap(module.OpDispatcher, "dispatch", when=meets_the_bug if precise else None)
        def dispatch(original: Any, /, self: Any, op_call: Any, args: Any, kwargs: Any) -> Any:
            if not (precise or meets_the_bug(self, op_call, args, kwargs)):
                return original(self, op_call, args, kwargs)
            return fix(lambda *given: original(self, op_call, given, kwargs), *args)

        return

    def handle(handlers: dict[Any, Any], operator: Any, args: Any, kwargs: Any) -> Any:
        # The ordinary route is in C++, and is taken only by an operator that has no handler.
        handler = handlers.pop(operator, None)
        try:
            call = functools.partial(operator, **(kwargs or {}))
            return fix(call, *args) if when(*args) else call(*args)
        finally:
            if handler:
                handlers[operator] = handler

    @patch.wrap(module.OpDispatcher, "__init__")
    def __init__(original: Any, /, self: Any) -> None:
        original(self)
        for operator in operators:
            self._custom_op_handlers[operator] = functools.partial(handle, self._custom_op_handlers)


def reduce_inputs_first(patch: Patch, module: ModuleType, when: Callable[..., bool]) -> None:
    """Gather a reduction's input where `when(spec, dims, reduction)` holds for its layout."""

    def meets_the_bug(*args: Any, **options: Any) -> bool:
        if not options.get("reduction_linear", True):
            return False
        # Up to 2.6 the mesh comes first.
        strategy, *rest = args if hasattr(args[0], "strategies") else args[1:]
        dims = rest[0] if rest else options["reduce_dims"]
        reduction = options.get("reduction_op", "sum")
        return any(when(each.output_spec, dims, reduction) for each in strategy.strategies)

    @patch.wrap(module, "common_reduction_strategy", when=meets_the_bug)
    def common_reduction_strategy(original: Any, /, *args: Any, **options: Any) -> Any:
        return original(*args, **options | {"reduction_linear": False})
