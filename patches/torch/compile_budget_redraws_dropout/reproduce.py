"""With a low activation memory budget, the compiled backward draws a new dropout mask.

Right: the gradient is zero exactly where the forward pass dropped a value.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch
    import torch._functorch.config

    torch._functorch.config.activation_memory_budget = 0.0
    torch.manual_seed(0)
    x = torch.ones(1000, device=DEVICE, requires_grad=True)
    out = torch.compile(lambda t: torch.nn.functional.dropout(t, 0.5), backend="aot_eager")(x)
    out.sum().backward()
    wrong = int(((out == 0) != (x.grad == 0)).sum())
    if wrong:
        return f"forward and backward masks differ in {wrong} of 1000 places"


if __name__ == "__main__":
    run(find_fault)
