"""Wrong: a product of int64 keeps only 24 bits.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    return support.disagreement(torch.prod, torch.tensor([4097, 4099, 7], device=device))


if __name__ == "__main__":
    run(find_fault)
