"""With `max_steps`, a run that resumes at an epoch's end trains a fifth batch in an epoch of four.

Right: it goes on with the first batch of the next epoch.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import Model, difference, loader

    class Placed(Model):
        def observe(self, batch):
            return self.current_epoch, batch[0].item()

    return difference(loader, 4, at_epoch_end=True, model=Placed, max_steps=8)


if __name__ == "__main__":
    run(find_fault)
