import torch
from healthy_support import train


class Logged(torch.optim.AdamW):
    def step(self, closure=None):
        return super().step(closure)


def results():
    for kind in (torch.optim.AdamW, torch.optim.Adagrad, torch.optim.Rprop, Logged):
        for dtype in (torch.float32, torch.bfloat16, torch.float64):
            torch.manual_seed(0)
            net = torch.nn.Linear(3, 2)
            train(net, optimizer := kind(net.parameters()))
            resumed = kind(net.to(dtype).parameters())
            resumed.load_state_dict(optimizer.state_dict())
            resumed.step()
            yield f"{kind.__name__}, {dtype}", (resumed.state_dict()["state"], net.state_dict())
