import torch
from healthy_support import randn
from torch._dynamo.testing import CompileCounterWithBackend
from traced_functions import double_the_output


def results():
    torch.manual_seed(0)
    net = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Tanh())
    net[1].register_forward_hook(double_the_output)
    counter, x = CompileCounterWithBackend("aot_eager"), randn(3, device="cpu")
    compiled = torch.compile(net, backend=counter, fullgraph=True)
    yield "an early hook", compiled(x)
    torch.nn.Linear(3, 3).register_forward_hook(print)
    net[0].register_forward_hook(print).remove()
    yield "a hook elsewhere, and one that has gone", compiled(x)
    yield "compilations", counter.frame_count
