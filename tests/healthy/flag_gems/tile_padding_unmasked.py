from healthy_operators import called, normal


def results():
    x = normal(2, 8, 3)
    yield from called("group_norm", x, normal(8), normal(8), 2, 8, 3, 2)
    yield from called("argmin", normal(8, 16), 1)
