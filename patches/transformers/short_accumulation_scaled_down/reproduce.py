"""The update from the one batch that is left over from groups of four is a quarter of the others.

Right: with equal gradients, all updates are equal.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


def find_fault():
    one, two = (
        trained(Slope(), rows(5), gradient_accumulation_steps=4, max_steps=steps).weight.item()
        for steps in (1, 2)
    )
    if two != 2 * one:
        return f"the second update is {(two - one) / one} times the first"


if __name__ == "__main__":
    run(find_fault)
