from healthy_operators import called, normal, torch


def results():
    yield from called("cat", [normal(2, 3), normal(4, 3)])
    yield from called("cat", [torch.empty_like(normal(0)), normal(2, 3), normal(4, 3)])
