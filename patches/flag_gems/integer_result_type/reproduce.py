"""Wrong: `log` of integers is truncated, and the sum of int32 overflows.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = torch.tensor([2**30, 2**30, 5], dtype=torch.int32, device=device)
    return support.disagreement(torch.log, x) or support.disagreement(torch.sum, x)


if __name__ == "__main__":
    run(find_fault)
