import torch
from transformers import get_scheduler


def results():
    for name, options in [("inverse_sqrt", None), ("cosine", {"num_cycles": 2})]:
        schedule = get_scheduler(name, torch.optim.SGD([torch.zeros(1)]), 3, 20, options)
        yield name, [schedule.lr_lambdas[0](step) for step in range(20)]
