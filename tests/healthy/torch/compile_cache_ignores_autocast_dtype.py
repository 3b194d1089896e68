import torch
from healthy_support import randn
from reproduce_support import DEVICE, empty_compile_cache
from torch._dynamo.utils import counters


def results():
    def project(x):
        return x @ x

    with empty_compile_cache():
        for run in ("cold", "warm"):
            torch.compiler.reset()
            counters.clear()
            with torch.autocast(DEVICE, torch.bfloat16):
                output = torch.compile(project)(randn(4, 4))
            yield run, (output, counters["aot_autograd"]["autograd_cache_hit"])
