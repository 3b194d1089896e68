"""The sum of a sharded tensor, read with .item(), covers one rank's shard only.

Right: it is the sum of the whole tensor.
"""

from reproduce_support import on_two_ranks, sharded

from autopatch.reproducer import run


def check(mesh):
    import torch

    if (got := sharded(torch.ones(4, 4), mesh).sum().item()) != 16:
        return f"the sum of 16 ones reads {got}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
