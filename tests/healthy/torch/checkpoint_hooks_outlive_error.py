import torch
from healthy_support import randn, with_gradients
from torch.utils.checkpoint import checkpoint


def results():
    def block(x):
        return checkpoint(torch.nn.functional.dropout, x.sin(), use_reentrant=False)

    torch.manual_seed(0)
    yield "dropout", with_gradients(block, randn(50))
