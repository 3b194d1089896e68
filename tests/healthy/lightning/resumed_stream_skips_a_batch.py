import importlib.util

import torch
from reproduce_support import job


class Stream(torch.utils.data.IterableDataset):
    def __iter__(self):
        return (torch.rand(()) for _ in range(6))


def results():
    if importlib.util.find_spec("torchdata"):
        from torchdata.stateful_dataloader import StatefulDataLoader

        yield "unbroken", job(lambda: StatefulDataLoader(Stream(), 2), max_epochs=2)
