"""SequentialLR with a warm-up of zero steps applies the warm-up factor all the same.

Right: with a first milestone of 0 the schedule is that of the second scheduler alone.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from torch.optim import lr_scheduler as sched

    def rates(chained):
        opt = torch.optim.SGD([torch.nn.Parameter(torch.ones(2))], lr=0.5)
        if chained:
            phases = [sched.LinearLR(opt, 0.01, total_iters=0), sched.ExponentialLR(opt, 0.9)]
            schedule = sched.SequentialLR(opt, phases, [0])
        else:
            schedule = sched.ExponentialLR(opt, 0.9)
        seen = []
        for _ in range(5):
            seen.append(round(opt.param_groups[0]["lr"], 6))
            opt.step()
            schedule.step()
        return seen

    expected, got = rates(False), rates(True)
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
