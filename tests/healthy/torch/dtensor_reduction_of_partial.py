import torch
from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "a sum of sums", whole(x.sum(0).sum())
    yield "a norm of norms", whole(torch.linalg.vector_norm(torch.linalg.vector_norm(x, dim=0)))
    yield "a maximum of maxima", whole(x.max(0).values.max())
