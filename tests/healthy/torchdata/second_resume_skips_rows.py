import itertools

import torch
from torchdata.stateful_dataloader import StatefulDataLoader


class Stream(torch.utils.data.IterableDataset):
    def __iter__(self):
        worker = torch.utils.data.get_worker_info()
        return iter(range(worker.id, 12, worker.num_workers) if worker else range(12))


def results():
    for workers, interval in [(0, 1), (2, 1), (2, 2)]:
        first, second = (
            StatefulDataLoader(Stream(), num_workers=workers, snapshot_every_n_steps=interval)
            for _ in range(2)
        )
        list(itertools.islice(first, 5))
        second.load_state_dict(first.state_dict())
        yield f"one resume, {workers} workers, snapshots every {interval}", list(second)
