from healthy_operators import called, normal


def results():
    yield from called("fill_scalar_", normal(4, 6), 0.1)
    yield from called("fill_scalar_", normal(4, 6).t(), 0.1)
