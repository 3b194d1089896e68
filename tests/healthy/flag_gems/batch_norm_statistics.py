from healthy_operators import called, gems, normal


def results():
    x, mean, variance = normal(4, 2, 3), normal(2), normal(2).abs()
    yield from called("batch_norm", x, normal(2), normal(2), mean, variance, True)
    yield "running statistics", (mean, variance)
    yield "eval", gems.batch_norm(x, None, None, mean, variance, False)[0]
