"""Wrong: `dot`, `min` and `argmax` of a column or a transpose read other elements.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x = support.numbers(4, 6)
    return (
        support.disagreement(torch.dot, x[:, 0], x[:, 1])
        or support.disagreement(torch.min, x[:, 2:4])
        or support.disagreement(torch.argmax, x.t())
    )


if __name__ == "__main__":
    run(find_fault)
