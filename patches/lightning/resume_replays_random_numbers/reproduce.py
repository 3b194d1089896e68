"""A seeded run that resumes after epoch 0 draws that epoch's random numbers again.

Right: it draws those of the unbroken run.
"""

from autopatch.reproducer import run


def find_fault():
    import random

    import numpy as np
    import torch
    from reproduce_support import Model, Rows, difference, loader, pl

    class Drawing(Model):
        def __init__(self):
            super().__init__()
            pl.seed_everything(0, verbose=False)

        def observe(self, batch):
            draws = torch.randint(99, ()).item(), np.random.randint(99), random.randrange(99)
            return *batch.tolist(), *draws

    options = {"model": Drawing, "max_epochs": 2}
    at_epoch_end = difference(lambda: loader(shuffle=True), 4, at_epoch_end=True, **options)
    return at_epoch_end or difference(Rows, 2, **options)


if __name__ == "__main__":
    run(find_fault)
