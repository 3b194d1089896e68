"""The norm or the sum of a sharded gradient, read with .item(), covers one rank's shard only.

Right: it is that of the whole gradient.
"""

from reproduce_support import on_two_ranks, sharded

from autopatch.reproducer import run


def check(mesh):
    import torch

    weight = torch.nn.Parameter(sharded(torch.zeros(4, 4), mesh))  # As fully_shard holds it.
    weight.grad = sharded(torch.ones(4, 4), mesh)
    got = torch.nn.utils.clip_grad_norm_([weight], 100.0).item()
    if abs(got - 4.0) > 1e-4:
        return f"the norm reads {got:.4f}, expected 4"
    if (got := weight.grad.sum().item()) != 16:
        return f"the sum of 16 ones reads {got}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
