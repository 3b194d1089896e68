"""The sum and the maximum of sharded tensors add up to a wrong number.

Right: for four ones, sum() + max() is 5, or is refused with an error.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    x = sharded(torch.ones(4), mesh)
    total, largest = x.sum(), x.max()
    try:
        got = whole(total + largest).item()
    except (RuntimeError, AssertionError) as error:
        if "partial" in f"{error} {error.__cause__}".lower():
            return None
        raise
    if got != 5:
        return f"got {got}, expected 5"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
