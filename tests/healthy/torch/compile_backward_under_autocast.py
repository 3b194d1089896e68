import torch
from healthy_support import randn, with_gradients
from reproduce_support import DEVICE
from traced_functions import MixedProduct


def block(x, weight):
    hidden = torch.nn.functional.layer_norm(x + torch.nn.functional.gelu(x @ weight), (8,))
    return torch.nn.functional.linear(hidden, weight, weight[0]).float().log_softmax(-1)


def results():
    for name, function in {"block": block, "custom": lambda *a: MixedProduct.apply(*a)}.items():
        compiled = torch.compile(function, backend="aot_eager")
        mixed = torch.autocast(DEVICE, torch.bfloat16)(compiled)
        yield name, with_gradients(mixed, randn(4, 8), randn(8, 8, seed=1))
