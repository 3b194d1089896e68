import torch
from healthy_support import RELEASE, randn, with_gradients
from traced_functions import cube, sum_of_sines


def results():
    if RELEASE < (2, 6):
        return
    x, options = randn(5), {"backend": "aot_eager", "fullgraph": True}
    yield "autograd", with_gradients(torch.compile(cube, **options), x)
    if RELEASE >= (2, 7):
        yield "vmap", torch.compile(torch.vmap(cube), **options)(x)
    yield "grad", torch.compile(torch.func.grad(sum_of_sines), **options)(x)
