"""A StatefulDataLoader of a stream, resumed within an epoch, leaves a batch out.

Right: each batch is trained on once. It needs torchdata.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from reproduce_support import difference
    from torchdata.stateful_dataloader import StatefulDataLoader

    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(range(10))

    return difference(lambda: StatefulDataLoader(Stream(), 2), 2, max_epochs=1)


if __name__ == "__main__":
    run(find_fault)
