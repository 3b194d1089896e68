"""Wrong: a write to `torch.cat([x])` changes `x`.

Right: `x` stays as it was.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    start = support.numbers(2, 3)

    def argument_afterwards():
        x = start.clone()
        torch.cat([x]).zero_()
        return x

    return support.disagreement(argument_afterwards)


if __name__ == "__main__":
    run(find_fault)
