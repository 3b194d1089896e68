import torch
from healthy_support import randn
from torch._dynamo.testing import CompileCounterWithBackend


def results():
    def scaled(x, factor):
        return x * factor + 1 if factor > 0 else x

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(scaled, backend=counter)
    yield "a dynamic float", [compiled(randn(9), factor) for factor in (0.5, 0.4, 0.3, 0.2)]
    yield "compilations", counter.frame_count
