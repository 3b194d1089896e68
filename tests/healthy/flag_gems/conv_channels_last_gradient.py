from healthy_operators import gems, normal, torch


def results():
    x, weight = normal(1, 2, 3, 3), normal(2, 2, 2, 2).requires_grad_()
    y = gems.conv2d(x, weight)
    yield "weight", torch.autograd.grad(y, weight, normal(*y.shape))
