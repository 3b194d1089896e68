from healthy_support import rates
from torch.optim import lr_scheduler


def results():
    def build(optimizer):
        optimizer.param_groups[0]["initial_lr"] = 0.5
        return lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 4, growth, 0.01, last_epoch)

    for growth in (1, 2, 3):
        for last_epoch in range(-1, 7):
            yield f"times {growth} from {last_epoch}", rates(build, steps=30)
