import torch
from healthy_support import RELEASE, randn
from reproduce_support import on_one_rank


def results():
    from torch.distributed._composable.fsdp import fully_shard

    def gradients(mesh):
        for factor, force_sum in ((None, False), (None, True), (1.0, True)):
            net = torch.nn.Linear(3, 2, bias=False)
            fully_shard(net, mesh=mesh)
            if factor:
                net.set_gradient_divide_factor(factor)
            net.set_force_sum_reduction_for_comms(force_sum)
            net(randn(4, 3)).sum().backward()
            yield f"factor {factor}, forced sum {force_sum}", net.weight.grad.to_local()

    if RELEASE >= (2, 8):
        yield from on_one_rank(lambda mesh: list(gradients(mesh)))
