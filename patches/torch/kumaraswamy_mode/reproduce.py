"""torch.distributions.Kumaraswamy.mode is NaN for ordinary parameters.

Right: for a > 1 and b > 1 the density peaks at ((a - 1) / (a * b - 1)) ** (1 / a).
"""

import os
import sys

os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")


def find_fault():
    import torch

    a, b = torch.tensor([2.0, 5.0]), torch.tensor([3.0, 2.0])
    got = torch.distributions.Kumaraswamy(a, b).mode
    expected = ((a - 1) / (a * b - 1)) ** (1 / a)
    if not torch.allclose(got, expected, rtol=1e-4):
        return f"got {got.tolist()}, expected {expected.tolist()}"


if __name__ == "__main__":
    try:
        fault = find_fault()
    except Exception as exc:
        print(f"cannot tell: {exc!r}")
        sys.exit(77)
    if fault:
        print(fault)
        sys.exit(1)
