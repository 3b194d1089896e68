"""With loader workers, the first epoch after a resume is shuffled as epoch 0 was.

Right: the resumed run sees the rows in the order that the unbroken run does.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import difference, loader
    from torch.utils.data import DistributedSampler

    def data():
        return loader(sampler=DistributedSampler(range(8), num_replicas=1, rank=0), num_workers=1)

    at_epoch_end = difference(data, 4, at_epoch_end=True, max_epochs=2)
    return at_epoch_end or difference(data, 4, max_epochs=2)


if __name__ == "__main__":
    run(find_fault)
