"""A model that reads `estimated_stepping_batches` resumes its loader at the first batch.

Right: the loader goes on where it was.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import Model, Rows, difference

    class Estimating(Model):
        def configure_optimizers(self):
            self.steps = self.trainer.estimated_stepping_batches
            return super().configure_optimizers()

    return difference(Rows, 2, model=Estimating, max_epochs=1)


if __name__ == "__main__":
    run(find_fault)
