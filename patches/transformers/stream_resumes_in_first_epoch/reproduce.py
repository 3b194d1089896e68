"""A run on a stream that is resumed in its third pass trains on other rows, or on none.

Right: it trains on the rows that the unbroken run has after the checkpoint.
"""

from reproduce_support import Slope, Stream, trainer, unbroken_and_resumed

from autopatch.reproducer import run


def find_fault():
    unbroken, resumed = unbroken_and_resumed(
        lambda folder, **options: trainer(Slope(), Stream(3), folder, max_steps=10, **options), 7
    )
    if resumed.model.seen != unbroken.model.seen[7:]:
        return f"got {resumed.model.seen}, expected {unbroken.model.seen[7:]}"


if __name__ == "__main__":
    run(find_fault)
