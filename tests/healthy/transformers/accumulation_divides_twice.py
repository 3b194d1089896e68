from healthy_support import run
from reproduce_support import rows


def results():
    yield "no accumulation", run(rows(4), per_device_train_batch_size=2)
