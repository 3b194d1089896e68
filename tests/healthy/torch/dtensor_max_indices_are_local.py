from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "along whole rows", [whole(each) for each in x.max(1)]
    yield "values", (whole(x.max(0).values), whole(x.min(0, keepdim=True).values))
