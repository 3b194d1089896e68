"""A reduction of the result of another kind of reduction over a sharded axis is wrong.

Right: the sum of the columns' norms, and the largest column sum, are those of the whole tensor.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    x = torch.tensor([[3.0, 0.0], [0.0, 4.0]])
    for name, reduce in {
        "the sum of norms": lambda x: torch.linalg.vector_norm(x, dim=0).sum(),
        "the largest sum": lambda x: x.sum(0).max(),
    }.items():
        got, expected = whole(reduce(sharded(x, mesh))), reduce(x)
        if not torch.allclose(got, expected):
            return f"{name} is {got}, expected {expected}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
