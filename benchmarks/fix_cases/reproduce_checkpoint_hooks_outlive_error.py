"""An error in a checkpointed forward leaves the checkpoint's hooks on while it is handled.

Right: a retry with a smaller batch inside the except block gives ordinary gradients.
"""

import os

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""


def find_fault():
    import torch
    from torch.utils.checkpoint import checkpoint

    weight = torch.nn.Parameter(torch.full((3,), 0.5))

    def block(batch):
        hidden = (batch * weight).sin()
        if len(batch) > 2:
            raise torch.OutOfMemoryError("batch too large")
        return hidden

    def gradient(batch):
        loss = checkpoint(block, batch, use_reentrant=False).square().sum()
        return torch.autograd.grad(loss, weight)[0]

    batch = torch.arange(12.0).view(4, 3)
    expected = gradient(batch[2:])
    try:
        gradient(batch)
    except torch.OutOfMemoryError:
        try:
            got = gradient(batch[2:])
        except Exception as exc:
            return f"the retry raised {exc!r:.150}"
        if not torch.allclose(got, expected):
            return f"the retry gave {got.tolist()}, expected {expected.tolist()}"


if __name__ == "__main__":
    run(find_fault)
