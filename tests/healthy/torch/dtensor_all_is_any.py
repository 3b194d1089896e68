from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "true everywhere", whole(x.isfinite().all())
    yield "false on each rank", whole((x > 0).all())
    yield "along whole rows", whole((x > -1).all(1))
    yield "any", whole((x > 1).any(0))
