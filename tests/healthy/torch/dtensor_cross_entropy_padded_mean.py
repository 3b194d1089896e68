import torch
from healthy_support import on_a_mesh, randn
from reproduce_support import sharded, whole


@on_a_mesh
def results(mesh):
    logits, labels = randn(6, 5, device="cpu"), torch.tensor([1, -100, 4, 0, 2, -100])
    for reduction in ("mean", "sum", "none"):
        scores = sharded(logits, mesh).requires_grad_()
        loss = torch.nn.functional.cross_entropy(scores, sharded(labels, mesh), reduction=reduction)
        yield reduction, loss.to_local().detach()
        if reduction != "none":
            loss.backward()
            yield f"gradient of the {reduction}", whole(scores.grad)
