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

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.14",
    upstream="https://github.com/pytorch/pytorch/issues/185167",
)

MEAN = 1


def is_a_sharded_mean(scores: Any, target: Any, weight: Any, reduction: int, *rest: Any) -> bool:
    return reduction == MEAN and any(each.is_shard() for each in getattr(scores, "placements", ()))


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
    import torch

    aten = torch.ops.aten
    operators = {aten.nll_loss_forward.default, aten.nll_loss2d_forward.default}
    dtensors.intercept(patch, module, operators, is_a_sharded_mean, weight_the_means, precise=False)


@patch.after("torch.distributed.tensor.parallel.loss")
def outlast_loss_parallel(module: ModuleType) -> None:
    """`loss_parallel` puts handlers of its own on these operators, and later removes them all."""
    handlers = module.DTensor._op_dispatcher._custom_op_handlers
    ours = dict(handlers)

    @patch.wrap(module, "_disable_custom_loss_ops")
    def _disable_custom_loss_ops(original: Any, /) -> None:
        original()
        handlers.update(ours | handlers)
