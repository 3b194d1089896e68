from healthy_operators import called, device, normal, torch


def results():
    yield from called("prod", normal(4, 6))
    yield from called("prod_dim", normal(4, 6), 1)
    yield from called("linspace", 0.1, 2.7, 9, dtype=torch.float32, device=device)
