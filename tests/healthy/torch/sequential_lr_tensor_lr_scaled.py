import torch
from healthy_support import rates
from torch.optim import lr_scheduler


def results():
    def build(optimizer):
        phases = [lr_scheduler.ConstantLR(optimizer), lr_scheduler.ExponentialLR(optimizer, 0.9)]
        return lr_scheduler.SequentialLR(optimizer, phases, [3])

    yield "a float rate", rates(build, lr=0.3)
    yield "a tensor alone", rates(lambda each: lr_scheduler.LinearLR(each), lr=torch.tensor(0.3))
