"""torch.compile removes an explicit cast to bfloat16 and back.

Right: the rounding error that compensated summation and fake quantization need is kept.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def residue(x):
        return x - x.bfloat16().float()

    x = torch.linspace(100, 101, 64, device=DEVICE)
    got, expected = torch.compile(residue)(x), residue(x)
    if not torch.equal(got, expected):
        return f"the largest residue is {got.abs().max():.3g}, expected {expected.abs().max():.3g}"


if __name__ == "__main__":
    run(find_fault)
