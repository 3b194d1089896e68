"""A number added to the sum of a sharded tensor is added once on each rank.

Right: the sum of four ones, plus 10, is 14.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    got = whole(sharded(torch.ones(4), mesh).sum() + 10).item()
    if got != 14:
        return f"got {got}, expected 14"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
