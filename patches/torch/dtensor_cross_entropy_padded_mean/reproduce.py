"""Cross-entropy over a sharded batch is wrong when the ranks hold unequal amounts of padding.

Right: the mean is taken over all counted tokens, as for a plain tensor.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    logits = torch.arange(3.0).repeat(6, 1) * 2
    labels = torch.tensor([2, 2, 2, 0, -100, -100])
    loss = torch.nn.functional.cross_entropy
    got, expected = whole(loss(sharded(logits, mesh), sharded(labels, mesh))), loss(logits, labels)
    if not torch.allclose(got, expected):
        return f"the loss is {got:.4f}, expected {expected:.4f}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
