import torch
from healthy_support import randn, use_a_cheap_compiler
from reproduce_support import DEVICE
from torch._dynamo.utils import counters


def results():
    def project(x):
        return x @ x

    use_a_cheap_compiler()
    for run in ("cold", "warm"):
        torch.compiler.reset()
        counters.clear()
        with torch.autocast(DEVICE, torch.bfloat16):
            output = torch.compile(project)(randn(4, 4))
        yield run, (output, counters["aot_autograd"]["autograd_cache_hit"])
