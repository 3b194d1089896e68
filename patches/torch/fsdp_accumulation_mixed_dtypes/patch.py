"""Gradient accumulation under `fully_shard` raises "expects uniform gradient dtype".

With bfloat16 parameters and a float32 reduction, gradients that were accumulated are float32
already, and those of a layer that is first used in the last microbatch are not. Mixtures of experts
and multimodal models meet this.

The patch casts the fresh gradients to the type of the reduction, as the copy into its buffer would.
Before 2.6 `fully_shard` needs a GPU; those releases were not run, and are left alone.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.6,<2.15",
    upstream="https://github.com/pytorch/pytorch/issues/196996",
)


def is_mixed(unsharded_grads: list[Any], reduce_dtype: Any) -> bool:
    dtypes = {gradient.dtype for gradient in unsharded_grads}
    return len(dtypes) > 1 and reduce_dtype in dtypes


def unified(gradients: list[Any], reduce_dtype: Any) -> list[Any]:
    if is_mixed(gradients, reduce_dtype):
        # In place: FSDP frees the gradients by clearing this list.
        gradients[:] = [gradient.to(reduce_dtype) for gradient in gradients]
    return gradients


patch.edit(
    "torch.distributed.fsdp._fully_shard._fsdp_collectives",
    "grad.dtype for grad in unsharded_grads}",
    "grad.dtype for grad in _unified(unsharded_grads, reduce_dtype)}",
    within="foreach_reduce",
    fixed="reduce_dtype: torch.dtype, device",
    names={"_unified": unified},
    when=is_mixed,
)
