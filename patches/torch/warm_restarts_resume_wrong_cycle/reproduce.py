"""CosineAnnealingWarmRestarts resumed with last_epoch is at the wrong place of the wrong cycle.

Right: it goes on as the schedule that was never interrupted does.
"""

from autopatch.reproducer import run


def find_fault():
    import torch

    def rates(last_epoch, count):
        group = {"params": [torch.nn.Parameter(torch.ones(2))], "initial_lr": 0.5}
        optimizer = torch.optim.SGD([group], lr=0.5)
        schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(
            optimizer, T_0=4, T_mult=2, last_epoch=last_epoch
        )
        seen = []
        for _ in range(count):
            seen.append(round(schedule.get_last_lr()[0], 4))
            optimizer.step()
            schedule.step()
        return seen

    expected, got = rates(-1, 24)[20:], rates(19, 4)
    if got != expected:
        return f"from epoch 20 on the rates are {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
