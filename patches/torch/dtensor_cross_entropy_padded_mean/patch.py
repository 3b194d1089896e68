"""Mean cross-entropy over a sharded DTensor is wrong when the ranks hold unequal padding.

DTensor averages the means of the ranks, although ignored labels and class weights give them
different denominators. A rank with nothing but padding makes the loss NaN.

The patch weights each rank's mean by its share of the total, for the price of reducing one number.
Where the shares are equal the weight is exactly 1. Gradients were right already.
"""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensor_dispatch, dtensors, values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.14",
    upstream="https://github.com/pytorch/pytorch/issues/185167",
)

MEAN = 1


def is_a_sharded_mean(scores: Any, target: Any, weight: Any, reduction: int, *rest: Any) -> bool:
    return reduction == MEAN and any(each.is_shard() for each in getattr(scores, "placements", ()))


def may_be_unequal(scores: Any, target: Any, weight: Any, reduction: int, ignored: int) -> bool:
    """Judged from this rank's labels alone, since a guard must not wait for other ranks."""
    labels = getattr(target, "_local_tensor", target)
    if weight is not None or target.numel() % max(labels.numel(), 1) or not labels.numel():
        return True
    return values.can_read(labels) and bool((labels == ignored).any())


def weight_the_means(call: Any, *args: Any) -> Any:
    import torch

    loss, weight = call(*args)
    mesh = loss.device_mesh
    axes = [axis for axis, each in enumerate(loss.placements) if dtensors.pending(each) == "avg"]
    if not axes or mesh.get_coordinate() is None:
        return loss, weight
    # float64 holds the sum of equal weights exactly, so that the factor is 1.
    own = weight._local_tensor.double()
    total = dtensors.reduced(dtensors.with_local(weight, own, weight.placements))._local_tensor
    factor = own * math.prod(map(mesh.size, axes)) / total
    share = torch.where((own == 0) & (total != 0), 0, loss._local_tensor * factor).to(loss.dtype)
    return dtensors.with_local(loss, share, loss.placements), weight


@patch.probe
def averages_the_means(module: ModuleType) -> bool:
    # The second hook's module has one name in all releases, so it cannot tell where the rules are.
    return patch.finds(
        dtensors.math_ops_beside(dtensors.package("._dispatch")),
        faulty='if reduction == Reduction.MEAN.value: reduction_op = "avg"',
        fixed="def nll_loss_forward_single_dim_strategy(",
    )


@patch.after(*dtensors.DISPATCH)
def weight_by_share(module: ModuleType) -> None:
    rule = dtensor_dispatch.Rule(is_a_sharded_mean, weight_the_means, meets_the_bug=may_be_unequal)
    operators = ("aten::nll_loss_forward", "aten::nll_loss2d_forward")
    dtensor_dispatch.intercept(patch, module, dict.fromkeys(operators, rule))
