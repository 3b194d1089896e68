"""Two epochs of seven batches in groups of four end after the first.

Right: each row is seen twice.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


def find_fault():
    seen = trained(Slope(), rows(7), gradient_accumulation_steps=4, num_train_epochs=2).seen
    if len(seen) != 14:
        return f"two epochs of 7 rows trained on {len(seen)}"


if __name__ == "__main__":
    run(find_fault)
