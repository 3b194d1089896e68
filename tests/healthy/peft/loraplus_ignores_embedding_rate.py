import torch
from peft.optimizers import create_loraplus_optimizer
from reproduce_support import with_lora


def results():
    model = with_lora(modules_to_save=["embed"])
    optimizer = create_loraplus_optimizer(model, torch.optim.SGD, lr=0.1, loraplus_lr_ratio=4)
    yield "no adapter on an embedding", optimizer.param_groups
