from healthy_support import on_a_mesh, randn
from reproduce_support import sharded


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "sums", (x.sum() + (x * x).sum()).to_local()
    yield "means", (x.mean() + (x * x).mean()).to_local()
