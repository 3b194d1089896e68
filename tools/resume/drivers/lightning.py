"""Lightning's Trainer, resumed with `ckpt_path`.

The loaders are torchdata's: Lightning warns that it cannot resume a plain one within an epoch.
"""

from __future__ import annotations

import contextlib
import logging
import warnings
from typing import Any

import torch._dynamo
from lightning.pytorch import LightningModule, Trainer, seed_everything
from torchdata.stateful_dataloader import StatefulDataLoader

from .. import workload
from ..plan import BATCH_SIZE, EPOCHS, ROWS, Leg

DISTRIBUTIONS = ("lightning", "torchdata", "torch")
# The second also asks for `estimated_stepping_batches`, and saves after an epoch's closing hooks.
DATA = ("map", "map, max_steps", "stream")


class Stopped(Exception):
    pass


class Job(LightningModule):
    def __init__(self, leg: Leg) -> None:
        super().__init__()
        self.leg, self.model = leg, workload.Model()
        self.counts_steps = leg.setup.data == "map, max_steps"

    def train_dataloader(self) -> Any:
        setup, rank = self.leg.setup, self.global_rank
        options: dict[str, Any] = {"batch_size": BATCH_SIZE, "num_workers": setup.workers}
        if setup.data == "stream":
            return StatefulDataLoader(workload.Stream(rank, setup.ranks), **options)
        if setup.ranks == 1:
            return StatefulDataLoader(workload.rows(), shuffle=True, **options)
        sampler = torch.utils.data.DistributedSampler(range(ROWS), setup.ranks, rank)
        return StatefulDataLoader(workload.rows(), sampler=sampler, **options)

    def training_step(self, batch: dict[str, Any]) -> Any:
        return self.model(**batch)["loss"]

    def configure_optimizers(self) -> Any:
        if self.counts_steps:
            assert self.trainer.estimated_stepping_batches == self.leg.setup.updates
        optimizer = workload.optimizer(self.model)
        return [optimizer], [{"scheduler": workload.schedule(optimizer), "interval": "step"}]

    def on_train_batch_end(self, *arguments: Any) -> None:
        if not (self.counts_steps and self.trainer.is_last_batch):
            self.stop_if_due()

    def on_train_epoch_end(self) -> None:
        self.stop_if_due()

    def stop_if_due(self) -> None:
        if self.global_step == self.leg.stop_after:
            self.trainer.save_checkpoint(self.leg.folder / "last.ckpt")
            raise Stopped


def train(leg: Leg) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    seed_everything(0)
    job, setup = Job(leg), leg.setup
    trainer = Trainer(
        accelerator="cpu",
        devices=setup.ranks,
        strategy="ddp" if setup.ranks > 1 else "auto",
        accumulate_grad_batches=setup.accumulation,
        max_epochs=EPOCHS,
        max_steps=setup.updates if job.counts_steps else -1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    with contextlib.suppress(Stopped):
        trainer.fit(job, ckpt_path=leg.folder / "last.ckpt" if leg.resumes else None)
