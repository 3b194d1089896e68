from healthy_operators import called, normal


def results():
    yield from called("mm_out", normal(5, 40), normal(40, 1), out=normal(5, 1))
