"""An inverse_sqrt schedule with a timescale of 100 decays as with one of 1.

Right: 300 steps after the warm-up, the rate has halved.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from transformers import get_scheduler

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
    schedule = get_scheduler("inverse_sqrt", optimizer, 1, 1000, {"timescale": 100})
    if (rate := schedule.lr_lambdas[0](301)) != 0.5:
        return f"the rate is {rate:.3g}, expected 0.5"


if __name__ == "__main__":
    run(find_fault)
