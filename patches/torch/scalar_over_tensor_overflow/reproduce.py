"""number / tensor gives inf or NaN in float16 where the quotient is an ordinary number.

Tensor.__rtruediv__ multiplies by the reciprocal, which overflows for a divisor below
about 1.5e-5. Right, as in NumPy and torch.div: 1e-3 / 1e-5 is about 100, 0 / 1e-5 is 0.
"""

import math
import os
import sys

os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")


def find_fault():
    import torch

    divisor = torch.tensor([1e-5], dtype=torch.float16)
    for number in (1e-3, 0.0):
        got, expected = (number / divisor).item(), number / divisor.item()
        if not math.isclose(got, expected, rel_tol=5e-3):
            return f"{number} / {divisor.item():.3g}: got {got}, expected {expected:.4g}"


if __name__ == "__main__":
    try:
        fault = find_fault()
    except Exception as exc:
        print(f"cannot tell: {exc!r}")
        sys.exit(77)
    if fault:
        print(fault)
        sys.exit(1)
