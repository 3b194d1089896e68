"""Stochastic weight averaging starts although `max_epochs` is -1."""

import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import StochasticWeightAveraging


class Model(LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)

    def training_step(self, batch):
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


averaging = StochasticWeightAveraging(swa_lrs=0.01, swa_epoch_start=2)
trainer = Trainer(max_epochs=-1, max_steps=10, callbacks=[averaging], barebones=True)
trainer.fit(Model(), torch.utils.data.DataLoader(torch.ones(2, 2)))
assert averaging.n_averaged is not None and averaging.n_averaged > 0, averaging.n_averaged
