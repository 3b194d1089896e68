from healthy_operators import called, normal


def results():
    yield from called("mul", normal(3, 5), normal(5))
    yield from called("mul_", normal(3, 5), normal(5))  # The first call has done the tuning.
