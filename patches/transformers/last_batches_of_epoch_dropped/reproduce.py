"""Of seven batches of three rows, in groups of four, an epoch reads five.

Right: the first two updates are made from all 21 rows.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


def find_fault():
    options = {"per_device_train_batch_size": 3, "gradient_accumulation_steps": 4, "max_steps": 2}
    seen = trained(Slope(), rows(21), **options).seen
    if sorted(seen) != list(range(21)):
        return f"two updates were made from {sorted(seen)}"


if __name__ == "__main__":
    run(find_fault)
