from healthy_operators import gems, normal, torch


def results():
    weight = torch.nn.Parameter(normal(7))
    optimizer = torch.optim.Adam([weight], lr=0.1, fused=True)
    for gradient in normal(3, 7):
        weight.grad = gradient
        with gems.use_gems():
            optimizer.step()
    yield "three steps", weight.detach()
