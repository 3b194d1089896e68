from healthy_operators import called, normal


def results():
    x = normal(1, 2, 4, 4)
    yield from called("avg_pool2d", x, [2, 2])
    yield from called("count_nonzero", x[0, 0], 1)
    yield from called("conv2d", x, normal(2, 2, 3, 3), padding="same")
