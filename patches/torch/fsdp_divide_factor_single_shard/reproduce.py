"""fully_shard mishandles set_gradient_divide_factor when the shard group has one rank.

Right: the gradient is divided by the factor exactly once.
"""

from reproduce_support import DEVICE, on_one_rank

from autopatch.reproducer import run


def check(mesh):
    import torch
    from torch.distributed._composable.fsdp import FSDPModule, fully_shard

    if not hasattr(FSDPModule, "set_force_sum_reduction_for_comms"):
        return None  # The settings came with 2.8.
    net = torch.nn.Linear(2, 2, bias=False)
    fully_shard(net, mesh=mesh)
    net.set_gradient_divide_factor(4.0)
    net.set_force_sum_reduction_for_comms(True)
    net(torch.full((1, 2), 16.0, device=DEVICE)).sum().backward()
    got = net.weight.grad.to_local()[0, 0].item()
    if got != 4.0:
        return f"a gradient of 16 with a factor of 4 became {got}"


def find_fault():
    return on_one_rank(check)


if __name__ == "__main__":
    run(find_fault)
