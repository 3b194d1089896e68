from healthy_operators import called, normal


def results():
    x = normal(4, 6)
    yield from called("logaddexp", x, x[1])
