"""DTensor.mean is wrong when the shards differ in size.

Right: it equals the mean of the whole tensor.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    got = whole(sharded(torch.tensor([1.0, 1.0, 10.0]), mesh).mean()).item()
    if abs(got - 4.0) > 1e-5:
        return f"got {got}, expected 4.0"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
