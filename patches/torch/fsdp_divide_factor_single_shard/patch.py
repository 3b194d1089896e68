"""With one rank in the shard group, `fully_shard` can divide gradients by its factor twice.

The single-rank branch of `foreach_reduce` divides by the factor of `set_gradient_divide_factor`.
With `set_force_sum_reduction_for_comms(True)`, or a float16 reduction, the divisions around the
reduction do so too. Experts that are wrapped with a shard degree of 1 then learn too slowly. It was
found while checking pull request 167178, which deals with that branch.

The patch divides in that branch only if no other division is due.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.10,<2.16",
)

patch.edit(
    "torch.distributed.fsdp._fully_shard._fsdp_collectives",
    "if gradient_divide_factor is not None",
    "if predivide_factor is None and postdivide_factor is None "
    "and gradient_divide_factor is not None",
    within="foreach_reduce",
    fixed="predivide_factor is None and postdivide_factor is None",
    when=lambda gradient_divide_factor, postdivide_factor: (
        gradient_divide_factor not in (None, 1) and postdivide_factor is not None
    ),
)
