from reproduce_support import Rows, job, loader
from torch.utils.data import DistributedSampler


def results():
    def data():
        return loader(sampler=DistributedSampler(range(8), num_replicas=1, rank=0))

    yield "unbroken", job(lambda: loader(shuffle=True, num_workers=1), max_epochs=2)
    yield "no workers", job(data, stop=4, at_epoch_end=True, max_epochs=2)
    yield "resumable", job(Rows, stop=6, max_epochs=2)
