"""A hook registered after the first compiled call never runs.

Right: a forward hook added to a submodule takes effect on the next call.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 3)

        def forward(self, x):
            return self.layer(x) * 2

    net, x = Net().to(DEVICE), torch.ones(3, device=DEVICE)
    compiled = torch.compile(net, backend="aot_eager")
    compiled(x)
    net.layer.register_forward_hook(lambda module, args, out: out + 10)
    if not torch.allclose(compiled(x), net(x)):
        return "the compiled model ran without the hook"


if __name__ == "__main__":
    run(find_fault)
