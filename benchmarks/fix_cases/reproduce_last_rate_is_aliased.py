"""A rate that `get_last_lr` has returned stays as it was."""

import torch

optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=torch.tensor(1.0))
scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
history = []
for _ in range(3):
    optimizer.step()
    scheduler.step()
    history.append(scheduler.get_last_lr()[0])
assert [float(rate) for rate in history] == [0.5, 0.25, 0.125], history
