"""Wrong: the gradient of a channels-last weight of `conv2d` is in another order.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, _ = support.load()
    x = support.numbers(1, 2, 3, 3)
    weight = support.numbers(2, 2, 2, 2).contiguous(memory_format=torch.channels_last)
    # Not every release replaces torch's operator, but each has this function.
    got = support.gradients(lambda weight: flag_gems.conv2d(x, weight), weight)[0]
    expected = support.gradients(lambda weight: torch.conv2d(x, weight), weight)[0]
    return None if torch.allclose(got, expected) else f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
