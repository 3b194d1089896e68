"""Wrong: with three channels in a group, `group_norm` takes in a fourth.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    # The spare lane of the last group is masked even without the patch, so nothing is overrun.
    return support.disagreement(torch.nn.functional.group_norm, support.numbers(1, 6, 4), 2)


if __name__ == "__main__":
    run(find_fault)
