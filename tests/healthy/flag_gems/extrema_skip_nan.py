from healthy_operators import called, normal, torch


def results():
    for dtype in torch.float32, torch.float16, torch.int32:
        x = (normal(3, 8) * 2).round().to(dtype)  # with ties, and both zeros
        for name in "amax", "max", "min", "argmax", "argmin":
            yield from called(name, x)
        yield from called("argmax", x, 1)
