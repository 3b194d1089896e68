"""The batch that is left over at the end of a stream goes into the next epoch's first update.

Right: it is an update of its own, so two updates read five batches.
"""

from reproduce_support import Slope, Stream, trained

from autopatch.reproducer import run


def find_fault():
    seen = trained(Slope(), Stream(5), gradient_accumulation_steps=4, max_steps=2).seen
    if seen != [0, 1, 2, 3, 4]:
        return f"two updates were made from {seen}"


if __name__ == "__main__":
    run(find_fault)
