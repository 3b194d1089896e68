"""A loop under accelerate, resumed with `load_state`.

It finds its place in the epoch with `skip_first_batches`, or leaves that to a stateful loader.
"""

from __future__ import annotations

from typing import Any

import torch._dynamo
import torchdata.stateful_dataloader  # noqa: F401 (each fork would import it)
from accelerate import Accelerator
from accelerate.utils import DataLoaderConfiguration, set_seed

from .. import workload
from ..plan import BATCH_SIZE, EPOCHS, Leg
from ._hugging_face import mapped_stream, shuffled_stream

DISTRIBUTIONS = ("accelerate", "datasets", "torchdata", "torch")
_STATEFUL = {"use_stateful_dataloader": True}
# datasets documents that a stream's state leaves out its shuffle buffer, so those are not shuffled.
_DATA: dict[str, tuple[Any, dict[str, bool]]] = {
    "map": (workload.rows, {}),
    "map, seedable sampler": (workload.rows, {"use_seedable_sampler": True}),
    "map, stateful loader": (workload.rows, _STATEFUL),
    "stream": (shuffled_stream, {}),
    "stream, stateful loader": (mapped_stream, _STATEFUL),
    "stream read by each rank, stateful loader": (
        mapped_stream,
        _STATEFUL | {"dispatch_batches": False},
    ),
}
DATA = tuple(_DATA)


class Progress:
    updates = 0

    def state_dict(self) -> dict[str, int]:
        return {"updates": self.updates}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.updates = state["updates"]


def train(leg: Leg) -> None:
    setup = leg.setup
    make_data, options = _DATA[setup.data]
    accelerator = Accelerator(
        cpu=True,
        gradient_accumulation_steps=setup.accumulation,
        dataloader_config=DataLoaderConfiguration(**options),
    )
    set_seed(0)
    model, progress = workload.Model(), Progress()
    optimizer = workload.optimizer(model)
    loader = torch.utils.data.DataLoader(
        make_data(), BATCH_SIZE, shuffle=make_data is workload.rows, num_workers=setup.workers
    )
    model, optimizer, loader, schedule = accelerator.prepare(
        model, optimizer, loader, workload.schedule(optimizer)
    )
    accelerator.register_for_checkpointing(progress)
    if leg.resumes:
        accelerator.load_state(str(leg.folder))

    first_epoch, updates_done = divmod(progress.updates, setup.updates_per_epoch)
    for epoch in range(first_epoch, EPOCHS):
        batches = loader
        if epoch == first_epoch and updates_done and not loader.use_stateful_dataloader:
            batches = accelerator.skip_first_batches(loader, updates_done * setup.accumulation)
        for batch in batches:
            with accelerator.accumulate(model):
                accelerator.backward(model(**batch)["loss"])
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
            progress.updates += accelerator.sync_gradients
            if progress.updates == leg.stop_after:
                accelerator.save_state(str(leg.folder))
                return
