"""Compiled, torch.func.grad differentiates the forward of an autograd.Function.

Right: it uses its backward, so rounding with a straight-through gradient passes the gradient on.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    class StraightThrough(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(x):
            return x.round()

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def backward(ctx, gradient):
            return gradient

    def loss(x):
        return (3 * StraightThrough.apply(x)).sum()

    x = torch.tensor([0.2, 1.7], device=DEVICE)
    for function in (loss, lambda x: torch.vmap(loss)(x).sum()):
        got = torch.compile(torch.func.grad(function), backend="aot_eager")(x).tolist()
        if got != [3, 3]:
            return f"the gradient is {got}, expected [3, 3]"


if __name__ == "__main__":
    run(find_fault)
