from healthy_operators import called, normal


def results():
    yield from called("amax", normal(7, 11), [1])
