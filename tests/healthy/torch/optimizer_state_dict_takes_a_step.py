import torch
from healthy_support import resumed


def results():
    for name in ("AdamW", "NAdam", "Adamax", "RMSprop", "Adagrad", "ASGD", "Rprop"):
        yield name, resumed(getattr(torch.optim, name))
