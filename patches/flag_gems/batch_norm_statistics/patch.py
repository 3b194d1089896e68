"""`batch_norm` without running statistics overwrites its input; in eval mode its gradient is wrong.

Where there are no running statistics, the kernel updates the first elements of the input in their
place. In eval mode it leaves the saved mean and deviation unwritten, and the backward pass uses
them, in the formula for training. torch takes this route wherever it doesn't use cuDNN.

The patch gives the kernel scratch statistics to update, and has it save them in eval mode too. The
backward kernel has no formula for eval mode, so torch computes that gradient.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=4.2.0")

END_OF_EVAL_BRANCH = "running_var_pointer) + eps)"
patch.edit(
    "flag_gems.ops.batch_norm",
    END_OF_EVAL_BRANCH,
    f"{END_OF_EVAL_BRANCH}; tl.store(mean_pointer + feat_pid, mean)"
    "; tl.store(inv_std_pointer + feat_pid, inv_std)",
    "batch_norm_forward_kernel",
)

torch_backward = by_torch("native_batch_norm_backward")


def lacks_statistics(x: Any, weight: Any, bias: Any, mean: Any, var: Any, training: bool) -> bool:
    return training and (mean is None or var is None)


def with_scratch_statistics(call: Call) -> Any:
    return call.run({n: call[0].new_empty(call[0].shape[1]) for n in (3, 4) if call[n] is None})


def from_running_statistics(call: Call) -> Any:
    import torch

    # torch reads the running statistics where the saved ones are empty, and wants those wide.
    wide = torch.promote_types(call[1].dtype, torch.float32)
    call.values[5] = call.values[6] = call[1].new_empty(0, dtype=wide)
    return torch_backward(call)


operators.fix(
    patch,
    {
        "batch_norm.batch_norm": (lacks_statistics, with_scratch_statistics),
        "batch_norm.batch_norm_backward": (
            lambda grad, x, weight, mean, var, saved_mean, saved_scale, train: (
                not train and mean is not None
            ),
            from_running_statistics,
        ),
    },
)
