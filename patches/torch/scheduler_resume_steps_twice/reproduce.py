"""A schedule that is resumed with last_epoch applies one epoch's factor twice.

Right: the resumed run has the rates of a run that was not stopped.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from torch.optim.lr_scheduler import ExponentialLR, MultiStepLR

    for kind, options in ((ExponentialLR, {}), (MultiStepLR, {"milestones": [2]})):
        optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=1.0)
        schedule = kind(optimizer, gamma=0.5, **options)
        for _ in range(2):
            optimizer.step()
            schedule.step()
        expected = schedule.get_last_lr()
        got = kind(optimizer, gamma=0.5, last_epoch=1, **options).get_last_lr()
        if got != expected:
            return f"{kind.__name__} resumes at {got[0]}, expected {expected[0]}"


if __name__ == "__main__":
    run(find_fault)
