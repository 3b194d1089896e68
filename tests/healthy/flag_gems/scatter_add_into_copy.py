from healthy_operators import called, normal


def results():
    index = normal(3, 4).argsort(1)
    yield from called("scatter_add_", normal(3, 4), 1, index, normal(3, 4) / 3)
