import torch
from healthy_support import randn, with_gradients
from reproduce_support import DEVICE, empty_compile_cache


def results():
    every_half = torch.arange(-(2**15), 2**15).to(DEVICE, torch.int16).view(torch.float16)
    healthy = every_half[(every_half.abs() > 2**-16) | (every_half == 0)]
    for number in (3.0, 1e-3, -7, 0.0, 1e6):
        yield f"{number} over every float16", with_gradients(lambda x, n=number: n / x, healthy)
    for dtype in (torch.bfloat16, torch.float32, torch.float64, torch.int32):
        yield str(dtype), 3.0 / (randn(100) * 50).to(dtype)

    def divide(x):
        return 3.0 / x

    x = randn(100, dtype=torch.float16)
    traced = torch.jit.trace(divide, x)
    yield "traced", traced(x)
    yield "traced with float16, run with float32", traced(torch.tensor([1e-5, 3.0], device=DEVICE))
    yield "vmap", torch.vmap(divide)(x)
    yield "aot_eager", with_gradients(torch.compile(divide, backend="aot_eager", fullgraph=True), x)
    with empty_compile_cache():
        yield "inductor", torch.compile(divide)(x)
    with torch.autocast(DEVICE, torch.float16):
        yield "autocast", divide(x)
