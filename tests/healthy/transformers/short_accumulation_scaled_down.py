from healthy_support import run
from reproduce_support import rows


def results():
    yield "whole groups", run(rows(6), gradient_accumulation_steps=3, num_train_epochs=2)
