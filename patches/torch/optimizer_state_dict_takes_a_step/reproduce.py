"""Reading a fresh optimizer with get_optimizer_state_dict changes the training that follows.

Right: a checkpoint taken at step 0 has no effect on the first update.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from torch.distributed.checkpoint.state_dict import get_optimizer_state_dict

    def first_update(look):
        net = torch.nn.Linear(3, 1, bias=False)
        torch.nn.init.zeros_(net.weight)
        opt = torch.optim.Adam(net.parameters(), lr=1.0)
        if look:
            get_optimizer_state_dict(net, opt)
        net(torch.ones(3)).sum().backward()
        opt.step()
        return net.weight[0, 0].item()

    expected, got = first_update(False), first_update(True)
    if abs(got - expected) > 1e-5:
        return f"the first update is {got:.4f}, expected {expected:.4f}"


if __name__ == "__main__":
    run(find_fault)
