"""Wrong: `max(scalar, 0)` raises "Invalid dim", and `cumsum` of nothing divides by zero.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    errors = AssertionError, ZeroDivisionError
    scalar, empty = support.numbers(1)[0], support.numbers(3, 0)
    return support.disagreement(torch.max, scalar, 0, errors=errors) or support.disagreement(
        torch.cumsum, empty, 1, errors=errors
    )


if __name__ == "__main__":
    run(find_fault)
