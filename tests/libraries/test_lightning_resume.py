"""A run with validation goes on rightly from each checkpoint that `ModelCheckpoint` wrote of it."""

import pytest

pl = pytest.importorskip("lightning.pytorch")
stateful = pytest.importorskip("torchdata.stateful_dataloader")

import torch  # noqa: E402

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


class Stream(torch.utils.data.IterableDataset):
    def __iter__(self):
        return iter(range(8))


class Job(pl.LightningModule):
    def __init__(self, data):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))
        self.data, self.steps, self.epochs_begun = data, [], []

    def train_dataloader(self):
        if self.data == "stream":
            return stateful.StatefulDataLoader(Stream(), 2)
        return stateful.StatefulDataLoader(range(8), 2, shuffle=True)

    def val_dataloader(self):
        return torch.utils.data.DataLoader(range(2))

    def on_train_epoch_start(self):
        self.epochs_begun.append((self.global_step, self.current_epoch))

    def training_step(self, batch, index):
        rate = self.trainer.optimizers[0].param_groups[0]["lr"]
        self.steps.append((self.current_epoch, index, batch.tolist(), rate, self.weight.item()))
        return (self.weight * batch).mean()

    def validation_step(self, batch):
        self.log("error", 1.0)

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=1.0)
        return [optimizer], [torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)]


def fit(data, length, saver=None, resume_from=None):
    pl.seed_everything(0, verbose=False)
    job = Job(data)
    trainer = pl.Trainer(
        accelerator="cpu",
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        enable_checkpointing=bool(saver),
        callbacks=saver,
        **length,
    )
    trainer.fit(job, ckpt_path=resume_from)
    return job


@pytest.mark.parametrize("data", ["map", "stream"])
@pytest.mark.parametrize("length", [{"max_epochs": 3}, {"max_steps": 12}], ids=str)
@pytest.mark.parametrize(
    "when", [{}, {"every_n_train_steps": 1}, {"save_on_train_epoch_end": False}], ids=str
)
def test_each_checkpoint_continues_the_run(tmp_path, data, length, when):
    saver = pl.callbacks.ModelCheckpoint(tmp_path, "{step}", save_top_k=-1, **when)
    unbroken = fit(data, length, saver)
    saved = {int(path.stem.removeprefix("step=")): path for path in tmp_path.iterdir()}
    assert {4, 8} <= set(saved)
    for step in sorted(set(saved) - {12}):
        resumed = fit(data, length, resume_from=saved[step])
        assert resumed.steps == unbroken.steps[step:], step
        assert resumed.epochs_begun == [each for each in unbroken.epochs_begun if each[0] >= step]
