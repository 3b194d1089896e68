import torch
from healthy_support import randn
from torch._dynamo.testing import CompileCounterWithBackend


def results():
    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(lambda x, number: torch.add(x / number, number), backend=counter)
    yield "a dynamic float", [compiled(randn(9), number) for number in (0.5, 0.4, 0.3)]
    yield "compilations", counter.frame_count
