from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    yield "sharded", [whole(x * factor) for factor in (2.0, 3.0)]
    yield "one number", [whole(x.sum() * 0.3) for _ in range(2)]
    yield "shapes", [whole(x.view(shape)) for shape in ((4, 2, 3), (24,))]
