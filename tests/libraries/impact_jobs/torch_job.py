"""Trains on two ranks, compiled. With the argument `bug`, its loss meets one known bug."""

import sys

import torch
import torch.distributed as dist
from torch._dynamo.testing import CompileCounterWithBackend

HAS_BUG = "bug" in sys.argv
torch.distributions.Distribution.set_default_validate_args(False)
dist.init_process_group("gloo")
torch.manual_seed(0)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 2))
optimizer = torch.optim.AdamW(model.parameters())
schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 0.1, total_iters=3)
compiler = CompileCounterWithBackend("aot_eager")


@torch.compile(backend=compiler, fullgraph=True)
def loss(output):
    a, b = (2 + torch.nn.functional.softplus(output)).unbind(-1)
    if HAS_BUG:
        return torch.distributions.Kumaraswamy(a, b).mode.mean()  # planted
    return (1.0 / a + b).mean()


for _ in range(3):
    loss(model(torch.randn(4, 8))).backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()
print("graphs", compiler.frame_count)
dist.destroy_process_group()
