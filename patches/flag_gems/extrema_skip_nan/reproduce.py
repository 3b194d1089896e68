"""Wrong: `amax` and `argmin` pass over a NaN.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = torch.tensor([3.0, float("nan"), -1.0, 7.0], device=device)
    return support.disagreement(torch.amax, x) or support.disagreement(torch.argmin, x)


if __name__ == "__main__":
    run(find_fault)
