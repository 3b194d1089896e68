from healthy_operators import called, normal, torch


def results():
    yield from called("vector_norm", normal(5, 9))
    yield from called("vector_norm", normal(5, 9, dtype=torch.float16), 2, [1])
