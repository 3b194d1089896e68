from healthy_operators import called, normal


def results():
    yield from called("mm", normal(5, 7), normal(3, 7).t())
    yield from called("mm", normal(16, 32).half(), normal(48, 32).half().t())
