from healthy_operators import called, normal


def results():
    x = normal(4, 6)
    yield from called("mul", x, x / 3)
    yield from called("mul", x.t(), x.t().half())
    yield from called("mul", x, x[0])
