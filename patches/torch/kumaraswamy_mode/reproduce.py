"""torch.distributions.Kumaraswamy.mode is NaN for ordinary parameters.

Right: for a > 1 and b > 1 the density peaks at ((a - 1) / (a * b - 1)) ** (1 / a).
"""

from autopatch.reproducer import run


def find_fault():
    import torch

    a, b = torch.tensor([2.0, 5.0]), torch.tensor([3.0, 2.0])
    got = torch.distributions.Kumaraswamy(a, b).mode
    expected = ((a - 1) / (a * b - 1)) ** (1 / a)
    if not torch.allclose(got, expected, rtol=1e-4):
        return f"got {got.tolist()}, expected {expected.tolist()}"


if __name__ == "__main__":
    run(find_fault)
