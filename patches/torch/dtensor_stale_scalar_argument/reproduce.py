"""An operation on a DTensor uses the Python number that an earlier call was given.

Right: a sum times 2 and then times 3 gives two different results.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    total = sharded(torch.ones(4), mesh).sum()
    got = [whole(total * factor).item() for factor in (2.0, 3.0)]
    if got != [8, 12]:
        return f"4 times 2 and 3 gave {got}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
