from healthy_operators import called, normal


def results():
    x = normal(4, 4)
    yield from called("addr", x, x[0], x[1], beta=0.3, alpha=1.7)
    yield from called("addmv", x[0], x, x[1], beta=0)
    yield from called("addmm", x, x, x)
