import torch
from healthy_support import HAS_JIT, randn, use_a_cheap_compiler, with_gradients
from reproduce_support import DEVICE


def results():
    every_half = torch.arange(-(2**15), 2**15).to(DEVICE, torch.int16).view(torch.float16)
    healthy = every_half[(every_half.abs() > 2**-16) | (every_half == 0)]
    for number in (3.0, 1e-3, -7, 0.0, 1e6):
        yield f"{number} over every float16", number / healthy
        large = healthy[healthy.abs() > 2**-8]
        yield f"{number}, with gradients", with_gradients(lambda x, n=number: n / x, large)
    for dtype in (torch.bfloat16, torch.float32, torch.float64, torch.int32):
        yield str(dtype), 3.0 / (randn(100) * 50).to(dtype)

    def divide(x):
        return 3.0 / x

    x = randn(100, dtype=torch.float16)
    yield "complex", torch.view_as_real(1j / healthy)
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda packed: None):
        2 / x.clone().requires_grad_()
    yield "saved for the backward", sum(each.numel() for each in saved if each.ndim)
    if HAS_JIT:
        traced = torch.jit.trace(divide, x)
        yield "traced", traced(x)
        yield (
            "traced with float16, run with float32",
            traced(torch.tensor([1e-5, 3.0], device=DEVICE)),
        )
    yield "vmap", torch.vmap(divide)(x)
    yield "aot_eager", with_gradients(torch.compile(divide, backend="aot_eager", fullgraph=True), x)
    use_a_cheap_compiler()
    yield "inductor", torch.compile(divide)(x)
    with torch.autocast(DEVICE, torch.float16):
        yield "autocast", divide(x)
