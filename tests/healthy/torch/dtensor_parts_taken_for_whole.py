import torch
from healthy_support import on_a_mesh, randn
from reproduce_support import dtensor, sharded, whole


@on_a_mesh
def results(mesh):
    x = sharded(randn(4, 6, device="cpu"), mesh)
    shared = dtensor().distribute_tensor(randn(6, device="cpu").abs(), mesh)
    for text in (
        *("x.sum(0).half()", "x.sum(0).fill_(0)", "x.sum(0) + (x * x).sum(0)", "(x * 9).long()"),
        *("x.norm(dim=0) * 3", "x.norm(dim=0) * y", "torch.stack([x.norm(dim=0), y])"),
        "x.sum(0).sum()",
    ):
        result = eval(text, {"torch": torch, "x": x, "y": shared})
        yield text, (whole(result), str(result.placements))
