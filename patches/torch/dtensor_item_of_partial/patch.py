"""Under `fully_shard`, `clip_grad_norm_(...).item()` is the norm of one rank's shard only.

The norm comes back as a DTensor whose reduction across ranks is still pending, and `item()` reads
the local part. Logs, and checks that skip a step with a large norm, get too small a number.

The patch finishes the reduction inside `clip_grad_norm_`, which every rank calls, so one rank alone
can read the result. That costs the reduction of one number, and the gradients keep their bits.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
    upstream="https://github.com/pytorch/pytorch/issues/166638",
)


def finished(norm: Any) -> Any:
    if not hasattr(norm, "placements") or not any(each.is_partial() for each in norm.placements):
        return norm
    import torch

    is_private = hasattr(torch.distributed, "_tensor")  # as it is up to 2.4
    package = torch.distributed._tensor if is_private else torch.distributed.tensor
    return norm.redistribute(placements=[package.Replicate()] * len(norm.placements))


def holds_a_shard(lists: Any, *rest: Any, **options: Any) -> bool:
    return any(each.is_shard() for x in lists[0] for each in getattr(x, "placements", ()))


@patch.probe
def leaves_norms_pending(module: ModuleType) -> bool:
    signs = {"faulty": "class _NormPartial(", "fixed": "p.reduce_op != reduction_op"}
    try:
        return patch.finds("torch.distributed.tensor._ops._math_ops", None, **signs)
    except CannotTell:
        return patch.finds("torch.distributed._tensor.ops.math_ops", None, **signs)


@patch.after("torch.nn.utils.clip_grad")
def finish_the_norm(module: ModuleType) -> None:
    @patch.wrap(module, "clip_grad_norm_")
    def clip_grad_norm_(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        return finished(original(*args, **kwargs))

    # The parameters may come from a generator, so the guard waits until their gradients are listed.
    patch.watch(module, "_group_tensors_by_device_and_dtype", when=holds_a_shard)
