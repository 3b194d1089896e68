from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "sharded", whole(x.clone().clamp_(max=0.5))
    yield "linear", x.sum(0).add_((x * x).sum(0)).to_local()
