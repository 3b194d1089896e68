"""number / tensor gives inf or NaN in float16 where the quotient is an ordinary number.

Tensor.__rtruediv__ multiplies by the reciprocal, which overflows for a divisor below
about 1.5e-5. Right, as in NumPy and torch.div: 1e-3 / 1e-5 is about 100, 0 / 1e-5 is 0.
"""

import math

from autopatch.reproducer import run


def find_fault():
    import torch

    divisor = torch.tensor([1e-5], dtype=torch.float16)
    for number in (1e-3, 0.0):
        got, expected = (number / divisor).item(), number / divisor.item()
        if not math.isclose(got, expected, rel_tol=5e-3):
            return f"{number} / {divisor.item():.3g}: got {got}, expected {expected:.4g}"


if __name__ == "__main__":
    run(find_fault)
