"""`linear` raises "view size is not compatible" for a transposed batch, as in Mamba.

FlagGems' `linear` and its backward pass flatten their operands with `view`. The kernel also reads
a bias as consecutive elements, one for each column, and takes only a matrix of 16-bit or 32-bit
floats as its weight.

The patch flattens with `reshape`, which copies only where `view` raised, and has the kernel use the
stride of the bias. Other weights and biases go to torch's definition, whose `addmm` and `mm` are
FlagGems'. Only git trees replace `linear`, v5.3.4 among them.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="crash", affects=[])

FORWARD, BACKWARD = "flag_gems.ops.linear", "flag_gems.ops.linear_backward"

patch.edit(FORWARD, "input.view(M, K)", "input.reshape(M, K)", "linear")
patch.edit(FORWARD, "bias_ptr + offs_on", "bias_ptr + stride_bn * offs_on", "linear_kernel")
for operand in "= input", "= grad_output":
    patch.edit(BACKWARD, f"{operand}.view(", f"{operand}.reshape(", "linear_backward")


def is_not_served(x: Any, weight: Any, bias: Any) -> bool:
    if weight.ndim != 2 or x.element_size() > 4 or not x.is_floating_point():
        return True
    return bias is not None and bias.shape != weight.shape[:1]


def backward_of_row_major_matrix(call: Call) -> Any:
    """Its `mm` dies of a misaligned address on some slices and on an expanded weight."""
    if call[2].ndim == 2:
        return call.run({2: call[2].contiguous()})
    of_x, of_weight, of_bias = call.run({1: call[1].unsqueeze(-1), 2: call[2][None].contiguous()})
    return of_x, of_weight if of_weight is None else of_weight[0], of_bias


operators.fix(
    patch,
    {
        "linear.linear": (is_not_served, by_torch("linear")),
        "linear_backward.linear_backward": (
            lambda x, gradient, weight: weight.ndim == 1 or not weight.is_contiguous(),
            backward_of_row_major_matrix,
        ),
    },
    since="5.3.4",
)
