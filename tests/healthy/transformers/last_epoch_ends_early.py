from healthy_support import run
from reproduce_support import rows


def results():
    yield "whole groups", run(rows(8), gradient_accumulation_steps=2, num_train_epochs=1.5)
