"""A run with GradientAccumulationScheduler, resumed within an epoch, steps after every batch.

Right: it steps where the unbroken run does.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import Model, Rows, difference, pl

    class Counting(Model):
        def observe(self, batch):
            return self.global_step

    def callbacks():
        return [pl.callbacks.GradientAccumulationScheduler({0: 2})]

    return difference(Rows, 1, model=Counting, callbacks=callbacks, max_epochs=1)


if __name__ == "__main__":
    run(find_fault)
