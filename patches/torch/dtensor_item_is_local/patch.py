"""`item()` of the sum or the norm of a sharded tensor covers one rank's shard only.

`item()` and `float()` read the local value of a DTensor whose reduction is still pending.
`dtensor_item_of_partial` fixes the norm that `clip_grad_norm_` returns, and this patch the rest.

The patch does the reduction first, so every rank must call `item()`. It is opt-in, because a
program that logs on rank 0 alone would hang, and a rank cannot know whether the others will call.
"""

from __future__ import annotations

from types import ModuleType

from autopatch import Patch

from .. import dtensor_dispatch, dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/166638",
    opt_in=True,
)


@patch.probe
def reads_the_local_value(module: ModuleType) -> bool:
    return patch.finds(
        module.__name__.replace("._dispatch", "._sharding_prop"),
        faulty="is aten._local_scalar_dense.default: return OutputSharding(None, op_schema)",
    )


@patch.after(*dtensors.DISPATCH)
def reduce_first(module: ModuleType) -> None:
    rule = dtensor_dispatch.Rule(dtensors.split_reductions, dtensors.finish_first)
    dtensor_dispatch.intercept(patch, module, {"aten::_local_scalar_dense": rule})
