"""Wrong: no gradient flows through `hstack`.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x = support.numbers(4)
    return support.disagreement(support.gradients, lambda *both: torch.hstack(both), x, x)


if __name__ == "__main__":
    run(find_fault)
