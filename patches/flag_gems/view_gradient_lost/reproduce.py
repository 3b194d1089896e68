"""Wrong: the backward passes of `chunk` and `narrow` raise.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    x = support.numbers(2, 6)
    return support.disagreement(
        support.gradients, lambda x: x.chunk(2, 1)[1], x, errors=RuntimeError
    ) or support.disagreement(
        support.gradients, lambda x: x.narrow(1, 2, 3), x, errors=RuntimeError
    )


if __name__ == "__main__":
    run(find_fault)
