import torch
from healthy_support import resumed


def results():
    yield "SGD without state", resumed(torch.optim.SGD)
    yield "SGD", resumed(torch.optim.SGD, momentum=0.9, dampening=0.5, weight_decay=0.1)
