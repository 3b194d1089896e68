from healthy_operators import called, normal


def results():
    x = normal(4, 6)
    yield from called("dot", x[0], x[1])
    yield from called("argmax", x)
    for name in "min", "amax", "prod", "hardsigmoid":
        yield from called(name, x)
        yield from called(name, x.t())
