"""Wrong: `scatter_add_` with an index of the same shape changes nothing.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    x = support.numbers(3, 4)
    index = x.long().abs() % 3
    return support.disagreement(lambda: x.clone().scatter_add_(0, index, x))


if __name__ == "__main__":
    run(find_fault)
