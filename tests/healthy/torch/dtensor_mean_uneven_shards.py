from healthy_support import on_a_mesh, randn
from reproduce_support import sharded


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "even shards", x.mean(0).to_local()
    uneven = sharded(randn(3, 6, device="cpu"), mesh)
    yield "another axis", uneven.mean(1).to_local()
    yield "a sum", uneven.sum().to_local()
