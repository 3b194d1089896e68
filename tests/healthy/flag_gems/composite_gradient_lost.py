from healthy_operators import gems, normal, torch


def results():
    x = normal(4, 6)
    parameter = x.clone().requires_grad_()
    with gems.use_gems():
        plain = torch.hstack([x, x])
        with torch.no_grad():
            frozen = torch.tile(parameter, (2, 1))
    yield "no tensor requires a gradient", plain
    yield "gradients are off", frozen
