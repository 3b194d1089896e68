"""Four accumulated batches make a quarter of the update that each of them would make alone.

Right: the update is their mean.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


def find_fault():
    moved = -trained(Slope(), rows(4), gradient_accumulation_steps=4).weight.item()
    if moved != 1:
        return f"an update of 1 moved the weight by {moved}"


if __name__ == "__main__":
    run(find_fault)
