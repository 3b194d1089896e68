from healthy_operators import called, normal


def results():
    x = normal(4, 6).abs()
    yield from called("sqrt", x)
    yield from called("sqrt", x.t().half())
