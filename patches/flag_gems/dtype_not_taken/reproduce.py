"""Wrong: `nan_to_num` of integers raises TypeError.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x = support.numbers(4, dtype=torch.int32)
    return support.disagreement(torch.nan_to_num, x, errors=TypeError)


if __name__ == "__main__":
    run(find_fault)
