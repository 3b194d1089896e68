from healthy_operators import called, normal, torch


def results():
    x = normal(3, 5) * 10
    for dtype in torch.float16, torch.int8, torch.int64:
        yield from called("copy_", torch.empty_like(x, dtype=dtype), x)
    yield from called("gt", x, x.flip(0))
