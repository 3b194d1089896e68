"""fully_shard fails in gradient accumulation if a layer is first used in the last microbatch.

Right: with bfloat16 compute and float32 reduction, both layers get their gradients.
"""

from reproduce_support import DEVICE, on_one_rank

from autopatch.reproducer import run


def check(mesh):
    import torch
    from torch.distributed._composable.fsdp import MixedPrecisionPolicy, fully_shard

    # The stand-in for a stream on the CPU lacks these in 2.6.
    for method in ("record_event", "wait_event"):
        if not hasattr(torch.cpu.Stream, method):
            setattr(torch.cpu.Stream, method, lambda self, event=None: None)

    class Experts(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.ModuleList(torch.nn.Linear(2, 2, bias=False) for _ in "ab")

        def forward(self, x, count):
            return sum(layer(x) for layer in self.layers[:count])

    net = Experts()
    policy = MixedPrecisionPolicy(param_dtype=torch.bfloat16, reduce_dtype=torch.float32)
    fully_shard(net, mesh=mesh, mp_policy=policy)
    for count in (1, 2):
        net.set_requires_gradient_sync(count == 2)
        loss = net(torch.ones(1, 2, device=DEVICE), count).sum()
        try:
            loss.backward()
        except AssertionError as error:
            if "uniform gradient dtype" not in str(error):
                raise
            return f"backward raised {error!r}"
    got = [layer.weight.grad.to_local()[0, 0].item() for layer in net.layers]
    if got != [2.0, 1.0]:
        return f"got gradients {got}, expected [2.0, 1.0]"


def find_fault():
    return on_one_rank(check)


if __name__ == "__main__":
    run(find_fault)
