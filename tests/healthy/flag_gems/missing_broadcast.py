from healthy_operators import called, normal


def results():
    x = normal(4, 6)
    yield from called("masked_fill", x, x[0] > 0, 2.5)
    yield from called("addcdiv", x, x[0], x[:, :1])
