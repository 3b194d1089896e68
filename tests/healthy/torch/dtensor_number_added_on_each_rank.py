import torch
from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "sharded", whole(x + 0.3)
    yield "from zero", sum([x.sum(0), (x * x).sum(0)]).to_local()
    weight = torch.nn.Parameter(x.clone())
    weight.grad = x.clone()
    norm = torch.nn.utils.clip_grad_norm_([weight], 0.1)
    yield "clipping", (whole(norm), whole(weight.grad))
