"""What the drivers of Trainer and accelerate share."""

from __future__ import annotations

import datasets
import torch

from .. import workload

datasets.disable_progress_bars()
datasets.logging.set_verbosity_error()

# accelerate calls the device of a CPU rank "cpu:0", to which torch cannot load. A GPU job never
# meets that error, and it would hide the silent differences that such a job has.
torch.serialization.register_package(
    11, lambda storage: None, lambda storage, place: storage if place == "cpu:0" else None
)


def mapped_stream() -> datasets.IterableDataset:
    table = datasets.Dataset.from_list(workload.rows())
    return table.to_iterable_dataset(num_shards=4).map(lambda example: {"row": example["row"]})


def shuffled_stream() -> datasets.IterableDataset:
    return mapped_stream().shuffle(seed=1, buffer_size=4)
