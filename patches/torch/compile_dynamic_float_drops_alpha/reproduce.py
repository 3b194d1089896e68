"""Compiled code forgets alpha once a float argument has changed.

Right: each call gives what eager code gives.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def shifted(x, number):
        return torch.add(x, number, alpha=2)

    compiled, x = torch.compile(shifted, backend="aot_eager"), torch.zeros(2, device=DEVICE)
    for number in (0.5, 1.5, 2.5):
        if (got := compiled(x, number)[0].item()) != 2 * number:
            return f"0 + 2 * {number} gives {got}"


if __name__ == "__main__":
    run(find_fault)
