from healthy_operators import called, normal


def results():
    x, weight = normal(3, 6) / 1000, normal(6)
    yield from called("rms_norm", x, [6], weight, 1e-5)
    yield from called("rms_norm", x, [6], weight, eps=1e-6)
