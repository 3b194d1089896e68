from healthy_operators import called, device, normal, torch


def results():
    x, weights = normal(24, 32, dtype=torch.float16), normal(3, 32, 16, dtype=torch.float16)
    yield from called("group_mm", x, weights, torch.tensor([8, 9, 24], device=device).int())
    yield from called("mm", x, weights[0])  # Older releases lack the first.
