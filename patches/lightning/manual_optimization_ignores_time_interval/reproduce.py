"""A model with manual optimization gets no checkpoint from `train_time_interval`.

Right: there is one once the interval has passed.
"""

from autopatch.reproducer import run


def find_fault():
    import datetime
    import os
    import tempfile

    from reproduce_support import Model, loader, pl, trainer

    class Manual(Model):
        def __init__(self):
            super().__init__()
            self.automatic_optimization = False

        def training_step(self, batch):
            self.manual_backward(super().training_step(batch))
            self.optimizers().step()

    with tempfile.TemporaryDirectory() as folder:
        interval = datetime.timedelta(microseconds=1)
        saver = pl.callbacks.ModelCheckpoint(folder, train_time_interval=interval)
        trainer(max_epochs=1, enable_checkpointing=True, callbacks=[saver]).fit(Manual(), loader())
        if not os.listdir(folder):
            return "no checkpoint was saved"


if __name__ == "__main__":
    run(find_fault)
