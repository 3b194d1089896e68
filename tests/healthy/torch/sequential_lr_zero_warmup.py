from healthy_support import rates
from torch.optim import lr_scheduler


def results():
    def build(optimizer):
        warm_up = lr_scheduler.LinearLR(optimizer, 0.01, total_iters=steps)
        decay = lr_scheduler.CosineAnnealingLR(optimizer, 10)
        return lr_scheduler.SequentialLR(optimizer, [warm_up, decay], [steps])

    for steps in (1, 4):
        yield f"{steps} steps", rates(build)
