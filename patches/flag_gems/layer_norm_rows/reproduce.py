"""Wrong: the gradient of `layer_norm` over the last of three dimensions.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x = support.numbers(2, 3, 4)
    return support.disagreement(support.gradients, lambda x: torch.layer_norm(x, [4]), x)


if __name__ == "__main__":
    run(find_fault)
