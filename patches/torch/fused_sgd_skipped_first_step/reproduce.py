"""When GradScaler skips the first step of fused SGD, the momentum is uninitialised memory.

Right: the next step is that of a fresh optimizer.
"""

from reproduce_support import DEVICE

from autopatch.reproducer import run


def find_fault():
    import torch

    # Uninitialised memory then reads as NaN, so the fault does not depend on what it held.
    torch.use_deterministic_algorithms(True)
    weight = torch.nn.Parameter(torch.zeros(4, device=DEVICE))
    optimizer = torch.optim.SGD([weight], lr=0.5, momentum=0.9, fused=True)
    scaler = torch.amp.GradScaler(DEVICE, init_scale=4.0)
    for gradient in (torch.inf, 1.0):
        optimizer.zero_grad()
        scaler.scale((weight * gradient).sum()).backward()
        scaler.step(optimizer)
        scaler.update()
    if weight.tolist() != [-0.5] * 4:
        return f"after one skipped and one real step the weight is {weight[0]}, expected -0.5"


if __name__ == "__main__":
    run(find_fault)
