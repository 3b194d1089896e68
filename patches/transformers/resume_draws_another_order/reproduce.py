"""With a weighted sampler, a run that is resumed in its second epoch trains on other rows.

Right: it trains on the rows that the unbroken run has after the checkpoint.
"""

from reproduce_support import Slope, rows, trainer, unbroken_and_resumed
from torch.utils.data import WeightedRandomSampler

from autopatch.reproducer import run


def make_trainer(folder, **options):
    made = trainer(Slope(), rows(8), folder, num_train_epochs=2, **options)
    made._get_train_sampler = lambda *data: WeightedRandomSampler([1] * 8, 8, replacement=False)
    return made


def find_fault():
    unbroken, resumed = unbroken_and_resumed(make_trainer, 10)
    if resumed.model.seen != unbroken.model.seen[10:]:
        return f"got {resumed.model.seen}, expected {unbroken.model.seen[10:]}"


if __name__ == "__main__":
    run(find_fault)
