"""Wrong: `masked_fill` raises for a mask that is larger than its input.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x, mask = support.numbers(4), support.numbers(3, 4) > 0
    return support.disagreement(torch.masked_fill, x, mask, 9.0, errors=AssertionError)


if __name__ == "__main__":
    run(find_fault)
