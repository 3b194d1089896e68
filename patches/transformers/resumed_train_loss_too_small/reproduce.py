"""A run that is resumed for its last step reports a fraction of that step's loss as its mean.

Right: the mean of one loss is that loss.
"""

from reproduce_support import Slope, rows, trainer, unbroken_and_resumed

from autopatch.reproducer import run


def find_fault():
    _, resumed = unbroken_and_resumed(
        lambda folder, **options: trainer(Slope(), rows(4), folder, **options), 3
    )
    if (got := resumed.state.log_history[-1]["train_loss"]) != -3:
        return f"train_loss is {got}, and the only loss was -3"


if __name__ == "__main__":
    run(find_fault)
