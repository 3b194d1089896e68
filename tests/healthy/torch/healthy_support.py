"""What the healthy inputs of torch's patches share."""

import functools
import tempfile
import warnings

import torch
from reproduce_support import DEVICE, empty_compile_cache, graph_passes, on_two_ranks

warnings.simplefilter("ignore")
HAS_JIT = hasattr(torch.jit, "script")
RELEASE = tuple(map(int, torch.__version__.split(".")[:2]))


def randn(*shape, seed=0, dtype=torch.float32, device=DEVICE):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(device, dtype)


@functools.cache
def use_a_cheap_compiler():
    """One folder for the whole run, since inductor remembers where it has written its headers."""
    folder = empty_compile_cache()
    folder.__enter__()
    return folder


def on_a_mesh(results):
    """Run `results(mesh)` on two ranks, and give what the first one yields."""

    @functools.wraps(results)
    def gather():
        return on_two_ranks(lambda mesh: list(results(mesh)))

    return gather


def with_gradients(function, *inputs):
    inputs = [each.detach().clone().requires_grad_() for each in inputs]
    output = function(*inputs)
    weights = randn(*output.shape, seed=1, dtype=output.dtype, device=output.device)
    return output, torch.autograd.grad(output, inputs, weights)


def fused_attention(attend, *inputs):
    """Its results in inference and in training, and how often it was fused."""
    from torch._dynamo.utils import counters

    counters.clear()
    compiled = torch.compile(attend, backend=graph_passes, dynamic=False)
    with torch.no_grad():
        inference = compiled(*inputs)
    training = with_gradients(lambda *qkv: compiled(*qkv, *inputs[3:]), *inputs[:3])
    return inference, training, counters["inductor"]["fuse_attention"]


def rates(build, lr=0.5, steps=12, **options):
    optimizer = torch.optim.Adam([torch.nn.Parameter(torch.ones(2))], lr=lr, **options)
    schedule = build(optimizer)
    seen = []
    for _ in range(steps):
        seen.append(float(optimizer.param_groups[0]["lr"]))
        is_plateau = isinstance(schedule, torch.optim.lr_scheduler.ReduceLROnPlateau)
        schedule.step(*[1.0] * is_plateau)
    return seen


def train(net, optimizer, steps=2):
    for step in range(steps):
        optimizer.zero_grad()
        net(randn(4, 3, seed=step, device="cpu")).square().sum().backward()
        optimizer.step()


def resumed(kind, **options):
    """What is saved after some training, and the weights after a resume and some more."""
    import torch.distributed.checkpoint as dcp
    from torch.distributed.checkpoint import state_dict

    def build():
        torch.manual_seed(0)
        net = torch.nn.Linear(3, 2)
        return net, kind(net.parameters(), lr=0.1, **options)

    net, optimizer = build()
    train(net, optimizer)
    with tempfile.TemporaryDirectory() as folder:
        saved = state_dict.get_optimizer_state_dict(net, optimizer)
        dcp.save({"optimizer": saved}, checkpoint_id=folder)
        net, optimizer = build()
        template = {"optimizer": state_dict.get_optimizer_state_dict(net, optimizer)}
        dcp.load(template, checkpoint_id=folder)
    state_dict.set_optimizer_state_dict(net, optimizer, template["optimizer"])
    train(net, optimizer)
    return saved["state"], net.state_dict()
