"""Wrong: `count_nonzero(x, -1)` and `avg_pool2d` of an image without a batch raise.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x, errors = support.numbers(2, 4, 4), (RuntimeError, ValueError)
    return support.disagreement(torch.count_nonzero, x, -1, errors=errors) or support.disagreement(
        torch.nn.functional.avg_pool2d, x, 2, errors=errors
    )


if __name__ == "__main__":
    run(find_fault)
