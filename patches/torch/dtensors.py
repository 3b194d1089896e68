"""What the patches of DTensor share. Its package moved in 2.5, and its dispatch to C++ in 2.10."""

from __future__ import annotations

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


def tensor_ops_beside(module: ModuleType) -> str:
    return _source_beside(module, "tensor_ops")


def pending(placement: Any) -> Any:
    """The reduction that is still due: "sum", "max" and so on, ("norm", p), or None."""
    if hasattr(placement, "norm_type"):
        return "norm", placement.norm_type
    return getattr(placement, "reduce_op", None)


def is_partial(value: Any) -> bool:
    """Guards ask this at each call of an operator, so it avoids properties and generators."""
    spec = getattr(value, "_spec", None)
    for placement in spec.placements if spec is not None else ():
        if hasattr(placement, "reduce_op"):
            return True
    return False


def split_reductions(value: Any) -> set[Any]:
    """The kinds of reduction that are pending over more than one rank. Any norm is "norm"."""
    if not is_partial(value) or (mesh := value._spec.mesh).get_coordinate() is None:
        return set()
    return {
        "norm" if hasattr(placement, "norm_type") else placement.reduce_op
        for axis, placement in enumerate(value._spec.placements)
        if hasattr(placement, "reduce_op") and mesh.size(axis) > 1
    }


def is_norm(value: Any) -> bool:
    return any(hasattr(placement, "norm_type") for placement in value.placements)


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


def write_back(x: Any, result: Any) -> None:
    """Make a tensor with pending reductions stand for `result`, in which they are done.

    The first rank holds the value and the others a neutral one, so that views of `x` stay right.
    """
    x._local_tensor.copy_(result._local_tensor)
    if is_norm(x):
        x._spec = result._spec  # Parts of a norm cannot stand for a negative number.
        return
    places = zip(x.placements, result.placements, x.device_mesh.get_coordinate(), strict=True)
    for before, after, place in places:
        # Every rank may hold the whole of an average, a maximum or a minimum.
        if place and before != after and pending(before) in ("sum", "product"):
            x._local_tensor.fill_(pending(before) == "product")


def finish_first(call: Any, *args: Any, **options: Any) -> Any:
    """Call an operator on arguments whose pending reductions are done."""

    def finished(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [finished(each) for each in value]
        return reduced(value) if is_partial(value) else value

    return call(*map(finished, args), **options)


def finish_first_in_place(call: Any, x: Any, *rest: Any, **options: Any) -> Any:
    result = finish_first(call, x, *rest, **options)
    if is_partial(x):
        write_back(x, result)
    return x


def is_clipping_gradients() -> bool:
    """Whether this operator was called by `clip_grad_norm_` or by one of its helpers."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__") != "torch.nn.utils.clip_grad":
        frame = frame.f_back
    return frame is not None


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
