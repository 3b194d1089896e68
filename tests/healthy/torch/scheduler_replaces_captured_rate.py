import torch
from healthy_support import rates
from torch.optim import lr_scheduler


def results():
    for name, build in {
        "plateau": lambda each: lr_scheduler.ReduceLROnPlateau(each, factor=0.3, patience=1),
        "restarts": lambda each: lr_scheduler.CosineAnnealingWarmRestarts(each, 5),
    }.items():
        yield f"{name}, a float", rates(build, lr=0.3, capturable=True)
        yield f"{name}, a tensor that is not captured", rates(build, lr=torch.tensor(0.3))
