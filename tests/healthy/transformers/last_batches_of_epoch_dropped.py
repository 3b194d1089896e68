from healthy_support import run
from reproduce_support import rows


def results():
    options = {"per_device_train_batch_size": 3, "gradient_accumulation_steps": 2}
    yield "whole groups", run(rows(11), num_train_epochs=2, **options)
