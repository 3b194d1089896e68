"""With a tensor learning rate, SequentialLR runs the phase after warm-up far too low.

Right: the schedule is the same whether the learning rate is a float or a tensor.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from torch.optim import lr_scheduler as sched

    def rates(lr):
        opt = torch.optim.AdamW([torch.nn.Parameter(torch.ones(2))], lr=lr)
        phases = [sched.LinearLR(opt, 0.01, total_iters=4), sched.CosineAnnealingLR(opt, 20)]
        schedule = sched.SequentialLR(opt, phases, [4])
        seen = []
        for _ in range(8):
            seen.append(float(opt.param_groups[0]["lr"]))
            opt.step()
            schedule.step()
        return torch.tensor(seen)

    expected, got = rates(0.5), rates(torch.tensor(0.5))
    if not torch.allclose(got, expected, rtol=1e-4):
        return f"after warm-up the rate is {got[4]:.4g}, expected {expected[4]:.4g}"


if __name__ == "__main__":
    run(find_fault)
