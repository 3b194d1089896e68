"""A plain loop, resumed with torch.distributed.checkpoint and its `get_state_dict`.

torch saves only what it is given, so the loop gives it each rank's loader and random state too.
"""

from __future__ import annotations

import logging
import pickle
import warnings
from typing import Any

import torch._dynamo
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torchdata.stateful_dataloader import StatefulDataLoader

from .. import workload
from ..plan import BATCH_SIZE, EPOCHS, ROWS, Leg, Setup

DISTRIBUTIONS = ("torch", "torchdata")
DATA = ("map", "stream")


class Job:
    def __init__(self, setup: Setup) -> None:
        torch.manual_seed(0)
        rank = torch.distributed.get_rank() if setup.ranks > 1 else 0
        self.own_key = f"rank {rank}"
        self.model: Any = workload.Model()
        if setup.ranks > 1:
            self.model = torch.nn.parallel.DistributedDataParallel(self.model)
        self.optimizer = workload.optimizer(self.model)
        self.schedule = workload.schedule(self.optimizer)
        self.sampler = torch.utils.data.DistributedSampler(range(ROWS), setup.ranks, rank)
        is_map = setup.data == "map"
        self.loader = StatefulDataLoader(
            workload.rows() if is_map else workload.Stream(rank, setup.ranks),
            BATCH_SIZE,
            sampler=self.sampler if is_map else None,
            num_workers=setup.workers,
            generator=torch.Generator(),  # Making an iterator then leaves the dropout alone.
        )
        self.epoch = self.batches = self.updates = 0

    def state_dict(self) -> dict[str, Any]:
        model, optimizer = get_state_dict(self.model, self.optimizer)
        # As bytes, since a checkpoint is loaded into the keys that a new job's state has.
        own = (self.loader.state_dict() if self.updates else {}, torch.get_rng_state())
        return {
            "model": model,
            "optimizer": optimizer,
            "schedule": self.schedule.state_dict(),
            "place": [self.epoch, self.batches, self.updates],
            self.own_key: pickle.dumps(own),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_state_dict(
            self.model,
            self.optimizer,
            model_state_dict=state["model"],
            optim_state_dict=state["optimizer"],
        )
        self.schedule.load_state_dict(state["schedule"])
        self.epoch, self.batches, self.updates = state["place"]
        loader, random_state = pickle.loads(state[self.own_key])
        self.loader.load_state_dict(loader)
        torch.set_rng_state(random_state)


def train(leg: Leg) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    setup, job = leg.setup, Job(leg.setup)
    if leg.resumes:
        dcp.load({"job": job}, checkpoint_id=leg.folder)
        # `get_state_dict` fills a new optimizer's state with a step at rate 0, which is no update.
        workload.trace.rates.clear()
    while job.epoch < EPOCHS:
        job.sampler.set_epoch(job.epoch)
        for batch in job.loader:
            (job.model(**batch)["loss"] / setup.accumulation).backward()
            job.batches += 1
            if job.batches % setup.accumulation and job.batches < setup.batches_per_epoch:
                continue
            job.optimizer.step()
            job.schedule.step()
            job.optimizer.zero_grad()
            job.updates += 1
            if job.updates == leg.stop_after:
                dcp.save({"job": job}, checkpoint_id=leg.folder)
                return
        job.epoch, job.batches = job.epoch + 1, 0
