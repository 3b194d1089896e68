"""An operation in place on the sum of a sharded tensor, such as `clamp_`, is silently dropped.

DTensor finishes the pending reduction into a copy, changes the copy, and returns the original. From
2.10 on it raises an error. It was found by comparing DTensor with plain tensors on a hundred
expressions.

The patch writes the result back: the first rank holds it, and the others hold zeros, so that views
of the tensor stay right. A norm becomes replicated.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
)


def placements_needed(dispatcher: Any, operator: Any, args: Any, kwargs: Any) -> Any:
    """Those to which DTensor would move a copy of the first argument, or None."""
    import torch

    is_elementwise = torch.Tag.pointwise in operator.tags or operator._schema.name == "aten::copy_"
    if not is_elementwise or args[0].device_mesh.get_coordinate() is None:
        return None
    try:
        info = dispatcher.unwrap_to_op_info(operator, args, kwargs)
        dispatcher.sharding_propagator.propagate(info)
    except (RuntimeError, AssertionError, ValueError):
        return None  # The call itself will raise it.
    needed = info.output_sharding.output_spec.placements
    return None if needed == args[0].placements else needed


@patch.probe
def changes_a_copy(module: ModuleType) -> bool:
    refusal = "in-place operations that require placement changes"
    try:
        return patch.finds(module, faulty="def dispatch(", fixed=refusal)
    except CannotTell:
        return patch.finds("torch.distributed.tensor._ops.utils", faulty=(), fixed=refusal)


@patch.after(*dtensors.DISPATCH)
def keep_the_result(module: ModuleType) -> None:
    import torch

    def is_dropped(self: Any, op_call: Any, args: Any, kwargs: Any) -> bool:
        if not (op_call._overloadpacket.__name__[-1] == "_" and dtensors.is_partial(args[0])):
            return False
        return placements_needed(self, op_call, args, kwargs) is not None

    @patch.wrap(module.OpDispatcher, "dispatch", when=is_dropped, bound=True)
    def dispatch(original: Any, /, self: Any, op_call: Any, args: Any, kwargs: Any) -> Any:
        x, *rest = args
        with torch.no_grad():
            result = x.redistribute(placements=placements_needed(self, op_call, args, kwargs))
            original(self, op_call, (result, *rest), kwargs)
            dtensors.write_back(x, result)
        return x
