import torch
from healthy_support import rates
from torch.optim import lr_scheduler


def results():
    builds = {
        "exponential": lambda each, **last: lr_scheduler.ExponentialLR(each, 0.9, **last),
        "step": lambda each, **last: lr_scheduler.StepLR(each, 3, **last),
        "cosine": lambda each, **last: lr_scheduler.CosineAnnealingLR(each, 9, **last),
    }
    for name, build in builds.items():
        yield name, rates(build)
        optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=0.5)
        schedule = build(optimizer)
        for _ in range(2):
            schedule.step()
        yield f"{name}, saved before its step", build(optimizer, last_epoch=2).get_last_lr()
