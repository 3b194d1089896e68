"""`group_norm` is wrong unless a group has a power of two of channels; `argmin` mixes up rows.

A Triton tile is a power of two wide, and these kernels count the lanes beyond their data.
`group_norm` takes in channels of the next group, forward and backward: 320 channels in 32 groups
are enough. `argmin` along the last dimension reads into the next row and writes past its result.
`vector_norm` of a negative order adds `0 ** ord` for each spare lane, and gives 0. `batch_norm`
of more than 2048 samples counts them into its mean.

The patch masks those lanes in the same kernels.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import operators

patch = Patch(kind="wrong-result", affects=">=4.2.0")

GROUP_NORM = "flag_gems.ops.groupnorm"
for kernel in "group_norm_kernel", "group_norm_backward_kernel":
    patch.edit(GROUP_NORM, "wb_offset < C", "group_offset < group_size", kernel)
patch.edit(GROUP_NORM, "wb_offset[:, None] < C", "wb_mask[:, None]", "group_norm_kernel")

ARGMIN, ROWS = "flag_gems.ops.argmin", "argmin_kernel_opt_k1"
INSIDE = "(m_offset[:, None] < M) & (n_offset[None, :] < N)"
patch.edit(ARGMIN, "offset, mask=True", f"offset, mask={INSIDE}, other=max_val", ROWS)
patch.edit(ARGMIN, "argmin_vals, mask=True", "argmin_vals, mask=m_offset < M", ROWS)

for kernel, power in (
    ("v_norm_kernel", "pow(tl.abs(a), ord)"),
    ("l1_norm_kernel_1", "pow(tl.abs(x), ord)"),
):
    patch.edit("flag_gems.ops.vector_norm", power, f"tl.where(mask, {power}, 0.0)", kernel)

patch.edit(
    "flag_gems.ops.bucketize",
    "inp_ptr + offsets)",
    "inp_ptr + offsets, mask=mask)",
    "bucketize_kernel",
    optional=True,
)

STEP = "m_step * n_num_steps + n_step + 1"
patch.edit("flag_gems.ops.batch_norm", STEP, "cnt + 1", "batch_norm_forward_kernel")


def is_ragged(size: int) -> bool:
    return size & (size - 1) != 0


def has_ragged_groups(x: Any, weight: Any, bias: Any, N: int, C: int, HW: int, groups: int) -> bool:
    return groups > 1 and is_ragged(C // groups)


def has_ragged_rows(x: Any, dim: Any) -> bool:
    along_last = dim is not None and x.ndim > 0 and x.shape[dim:][1:].numel() == 1
    return along_last and is_ragged(x.shape[dim]) and x.shape[dim] % 4096 != 0


def has_ragged_steps(x: Any, weight: Any, bias: Any, mean: Any, var: Any, training: bool) -> bool:
    positions = x.shape[2:].numel()
    return training and len(x) > 2048 and positions > 8 and positions % 8 != 0


operators.watch(
    patch,
    {
        "batch_norm.batch_norm": has_ragged_steps,
        "groupnorm.group_norm": has_ragged_groups,
        "argmin.argmin": has_ragged_rows,
        "vector_norm.vector_norm": lambda x, order: -float("inf") < order < 0,
    },
)
