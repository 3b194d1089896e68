from healthy_operators import gems, normal


def results():
    x, weight = normal(4, 6), normal(6)
    y, mean, scale = gems.layer_norm(x, [6], weight, weight)
    yield "forward", (y, mean.flatten(), scale.flatten())
    yield "backward", gems.layer_norm_backward(y, x, [6], mean, scale, weight, weight, [True] * 3)
