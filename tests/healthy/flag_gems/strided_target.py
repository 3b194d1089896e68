from healthy_operators import called, normal


def results():
    yield from called("cumsum_out", normal(4, 6), 1, out=normal(4, 6))
    yield from called("zero_", normal(4, 6).t())
    yield from called("floor_", normal(4, 6))
