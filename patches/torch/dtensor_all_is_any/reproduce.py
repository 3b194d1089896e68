"""DTensor.all() is true if one rank's shard is all true.

Right: isfinite(x).all() is false when any rank holds a NaN.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    x = sharded(torch.tensor([1.0, 2.0, 3.0, torch.nan]), mesh)
    if whole(x.isfinite().all()):
        return "a tensor with a NaN is all finite"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
