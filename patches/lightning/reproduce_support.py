"""What the reproducers of lightning share: a tiny job that can be stopped and resumed."""

import contextlib
import importlib
import os
import tempfile

import torch
from package_names import PYTORCH

pl = importlib.import_module(PYTORCH)


class Model(pl.LightningModule):
    """Takes batches of row numbers, and lists what `observe` says of each."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))
        self.seen = []

    def observe(self, batch):
        return batch.tolist()

    def training_step(self, batch):
        self.seen.append(self.observe(batch))
        return (self.weight * batch).mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1.0)


class Rows:
    """A resumable loader of four batches."""

    start = position = 0

    def __len__(self):
        return 4

    def __iter__(self):
        first, self.start = self.start, 0
        for row in range(first, len(self)):
            self.position = row + 1
            yield torch.tensor([row])

    def state_dict(self):
        return {"position": self.position}

    def load_state_dict(self, state):
        self.start = state["position"]


def loader(**options):
    """Four batches of two rows."""
    return torch.utils.data.DataLoader(range(8), 2, **options)


def trainer(**options):
    quiet = {
        "accelerator": "cpu",
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    return pl.Trainer(**quiet | options)


class _Stopped(Exception):
    pass


class _Stop(pl.Callback):
    def __init__(self, path, step, at_epoch_end):
        self.path, self.step, self.at_epoch_end = path, step, at_epoch_end

    def on_train_batch_end(self, trainer, *rest):
        if not self.at_epoch_end:
            self.on_train_epoch_end(trainer)

    def on_train_epoch_end(self, trainer, *rest):
        if trainer.global_step == self.step:
            trainer.save_checkpoint(self.path)
            raise _Stopped


def job(data, model=Model, stop=None, at_epoch_end=False, callbacks=list, seeds=(0, 0), **options):
    """What the model saw. With `stop`, the job is saved after that step, and resumed anew."""
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "stop.ckpt")
        legs = [([_Stop(path, stop, at_epoch_end)], None), ([], path)] if stop else [([], None)]
        for (stopping, resume_from), seed in zip(legs, seeds, strict=False):
            torch.manual_seed(seed)
            module = model()
            with contextlib.suppress(_Stopped):
                fitter = trainer(callbacks=[*callbacks(), *stopping], **options)
                fitter.fit(module, data(), ckpt_path=resume_from)
            seen += module.seen
    return seen


def difference(data, stop, **options):
    """How the resumed job differs from the unbroken one, if it does."""
    got, expected = job(data, stop=stop, **options), job(data, **options)
    if got != expected:
        return f"resumed after step {stop}: got {got}, expected {expected}"
