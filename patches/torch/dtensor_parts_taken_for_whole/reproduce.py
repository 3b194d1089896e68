"""Operations on the sum or the norm of a sharded tensor run on each rank's part of it.

Right: they give what they give for a plain tensor.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    x = torch.tensor([[0.75, 3.0], [0.75, -1.0]])
    for text in ("x.sum(0).fill_(3)", "x.sum(0).long()", "x.norm() + (x * x).norm()"):
        got, expected = whole(eval(text, {"x": sharded(x, mesh)})), eval(text, {"x": x})
        if not torch.allclose(got, expected):
            return f"{text} is {got.tolist()}, expected {expected.tolist()}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
