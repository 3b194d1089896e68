"""DTensor.max(dim) over a sharded axis returns positions within a shard.

Right: the index counts from the start of the whole axis.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    logits = sharded(torch.tensor([[0.0, 1.0, 2.0, 9.0]]), mesh, dim=1)
    got = whole(logits.max(dim=1).indices).tolist()
    if got != [3]:
        return f"the largest of four values is the last, but its index is {got}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
