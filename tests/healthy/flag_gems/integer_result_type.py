from healthy_operators import called, normal


def results():
    x = normal(4, 6)
    yield from called("log", x.abs())
    yield from called("sum", x)
    yield from called("sum", x.long())
    yield from called("sum_dim", x.half(), [1])
