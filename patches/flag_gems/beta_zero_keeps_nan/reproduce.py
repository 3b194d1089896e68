"""Wrong: with `beta=0`, a NaN in the first operand of `addr` reaches the result.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    unused, x = torch.full((4, 4), float("nan"), device=device), support.numbers(4)
    return support.disagreement(lambda: torch.addr(unused, x, x, beta=0))


if __name__ == "__main__":
    run(find_fault)
