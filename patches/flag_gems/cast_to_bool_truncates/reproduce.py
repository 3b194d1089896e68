"""Wrong: 0.5 and 256 become False.

Right: True.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = torch.tensor([0.5, 256, 0, 1], device=device)
    return support.disagreement(lambda: torch.zeros_like(x, dtype=torch.bool).copy_(x))


if __name__ == "__main__":
    run(find_fault)
