"""`item()` of the sum or the norm of a sharded tensor covers one rank's shard only.

`item()` and `float()` read the local value of a DTensor whose reduction is still pending. Up to 2.9
that includes the result of `clip_grad_norm_` under `fully_shard`.

The patch does the reduction first. It is opt-in, because `item()` then is a collective that every
rank must call: logging on rank 0 alone would hang.
"""

from __future__ import annotations

from types import ModuleType

from autopatch import Patch

from .. import dtensors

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
    import torch

    operators = {torch.ops.aten._local_scalar_dense.default}
    dtensors.intercept(
        patch, module, operators, dtensors.is_partial, lambda call, x: call(dtensors.reduced(x))
    )
