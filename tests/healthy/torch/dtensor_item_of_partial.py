import torch
from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    weight = torch.nn.Parameter(x := randn(4, 6, device="cpu"))
    weight.grad = x.clone()
    yield "plain", (torch.nn.utils.clip_grad_norm_(weight, 0.1), weight.grad)
    weight = torch.nn.Parameter(sharded(x, mesh))
    weight.grad = sharded(x, mesh)
    norm = torch.nn.utils.clip_grad_norm_([weight], 0.1)
    yield "sharded", (whole(norm), whole(weight.grad))
