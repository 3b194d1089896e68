"""Trains under autocast with a hook. With the argument `bug`, it also meets several known bugs."""

import sys

import torch
import torch.distributed.checkpoint.state_dict
import torch.distributed.tensor.parallel

HAS_BUG = "bug" in sys.argv


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.head = torch.nn.Linear(4, 4), torch.nn.Linear(4, 3)
        self.activation = torch.nn.Tanh()

    def forward(self, x):
        x = torch.utils.checkpoint.checkpoint(self.body, x, use_reentrant=False).float()
        with torch.autocast("cpu", enabled=not HAS_BUG):
            return self.head(self.activation(x))


net = Net()
net.head.register_forward_hook(lambda *arguments: None)
compiled, optimizer = torch.compile(net, backend="aot_eager"), torch.optim.NAdam(net.parameters())
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
with torch.autocast("cpu"):
    scores = compiled(torch.ones(2, 4))
torch.nn.functional.cross_entropy(scores, torch.tensor([0, -100])).backward()
torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
optimizer.step()
schedule.step()
if HAS_BUG:
    net.activation.register_forward_hook(print)
    net.bfloat16()
optimizer.load_state_dict(optimizer.state_dict())
