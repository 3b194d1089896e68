"""The norm that clip_grad_norm_ returns for sharded gradients reads as that of one rank's shard.

Right: it is that of the whole gradient, also where only rank 0 reads it.
"""

from reproduce_support import on_two_ranks, sharded

from autopatch.reproducer import run


def check(mesh):
    import torch

    weight = torch.nn.Parameter(sharded(torch.zeros(4, 4), mesh))  # As fully_shard holds it.
    weight.grad = sharded(torch.ones(4, 4), mesh)
    norm = torch.nn.utils.clip_grad_norm_([weight], 100.0)
    if mesh.get_rank() == 0 and abs(norm.item() - 4.0) > 1e-4:
        return f"the norm reads {norm.item():.4f}, expected 4"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
