"""Code compiled under bfloat16 autocast is served from the cache to a run under float16 autocast.

Right: the result has the type that autocast was given.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    # Both are on by default from 2.7.
    torch._inductor.config.fx_graph_cache = True
    if hasattr(torch._functorch.config, "enable_autograd_cache"):
        torch._functorch.config.enable_autograd_cache = True

    def project(x):
        return x @ x

    x = torch.ones(4, 4, device=DEVICE)
    for dtype in (torch.bfloat16, torch.float16):
        torch.compiler.reset()  # As in a new process, only the cache on disk is left.
        with torch.autocast(DEVICE, dtype):
            got = torch.compile(project)(x)
        if got.dtype != dtype:
            return f"under autocast to {dtype} the result is {got.dtype}"


if __name__ == "__main__":
    run(find_fault)
