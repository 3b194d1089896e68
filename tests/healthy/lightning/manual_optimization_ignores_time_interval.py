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


def results():
    with tempfile.TemporaryDirectory() as folder:
        saver = pl.callbacks.ModelCheckpoint(folder, every_n_train_steps=2, save_top_k=-1)
        trainer(max_epochs=1, enable_checkpointing=True, callbacks=[saver]).fit(Manual(), loader())
        yield "by steps", sorted(os.listdir(folder))
