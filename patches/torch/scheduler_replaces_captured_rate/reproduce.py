"""Two schedulers replace the learning-rate tensor that a captured optimizer step goes on reading.

Right: the tensor that a capturable optimizer was given holds the scheduled rate.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from torch.optim import lr_scheduler

    for build, argument in (
        (lambda optimizer: lr_scheduler.ReduceLROnPlateau(optimizer, patience=0), [1.0]),
        (lambda optimizer: lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 4), []),
    ):
        captured = torch.tensor(0.5)
        weight = torch.nn.Parameter(torch.ones(2))
        schedule = build(torch.optim.Adam([weight], lr=captured, capturable=True))
        for _ in range(2):
            schedule.step(*argument)
        scheduled = float(schedule.get_last_lr()[0])
        if abs(captured.item() - scheduled) > 1e-6:
            return f"{type(schedule).__name__} is at {scheduled:.3g}, the tensor at {captured:.3g}"


if __name__ == "__main__":
    run(find_fault)
