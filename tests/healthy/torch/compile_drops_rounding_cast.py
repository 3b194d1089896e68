import torch
from healthy_support import randn, use_a_cheap_compiler, with_gradients
from reproduce_support import DEVICE


def block(x, weight):
    """Autocast's casts, and a norm that casts its result and scales it by a float32 weight."""
    with torch.autocast(DEVICE, torch.bfloat16):
        hidden = torch.nn.functional.gelu(x @ weight).float()
        hidden = hidden * hidden.square().mean(-1, keepdim=True).rsqrt()
        return weight[0] * hidden.bfloat16() + torch.nn.functional.silu(x.bfloat16())


def results():
    use_a_cheap_compiler()
    yield "mixed", with_gradients(torch.compile(block), randn(4, 8), randn(8, 8, seed=1))
