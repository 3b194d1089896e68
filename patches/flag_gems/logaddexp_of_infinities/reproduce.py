"""Wrong: `logaddexp(-inf, -inf)` is NaN.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = torch.tensor([-float("inf"), 0.0, float("inf")], device=device)
    return support.disagreement(torch.logaddexp, x, x)


if __name__ == "__main__":
    run(find_fault)
