import torch
from healthy_support import resumed


def results():
    yield "Adam", resumed(torch.optim.Adam, amsgrad=True, weight_decay=0.1)
