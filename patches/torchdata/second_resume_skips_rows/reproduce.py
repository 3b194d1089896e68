"""A stream that is stopped after two batches, and again after two more, loses the next two.

Right: each row is read once, without workers and with them.
"""

from autopatch.reproducer import run


def find_fault():
    import itertools

    import torch
    from torchdata.stateful_dataloader import StatefulDataLoader

    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(range(8))

    for workers in (0, 1):
        rows, state = [], {}
        for count in (2, 2, None):
            loader = StatefulDataLoader(Stream(), num_workers=workers)
            loader.load_state_dict(state)
            rows += map(int, itertools.islice(loader, count))
            state = loader.state_dict()
        if rows != list(range(8)):
            return f"got {rows} with {workers} workers, expected 0 to 7"


if __name__ == "__main__":
    run(find_fault)
