"""Wrong: the first broadcast `mul_` of a size, or `leaky_relu_`, is applied again and again.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    # No other program in this process is likely to have tuned for this size.
    x = support.numbers(7, 59)
    return support.disagreement(lambda: x.clone().mul_(x[0] / 100)) or support.disagreement(
        lambda: torch.nn.functional.leaky_relu_(x.clone(), 0.5)
    )


if __name__ == "__main__":
    run(find_fault)
