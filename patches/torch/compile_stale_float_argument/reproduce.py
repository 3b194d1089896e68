"""A compiled function keeps using an earlier value of a float argument.

Right: each call uses the clipping range and the epsilon that it was given.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def clipped(ratio, width):
        return ratio.clamp(1 - width, 1 + width) * width

    def normalised(ratio, width):
        return torch.nn.functional.layer_norm(ratio * width, (9,), eps=width + 1e-3)

    ratio = torch.linspace(0, 2, 9, device=DEVICE)
    for function in (clipped, normalised):
        compiled = torch.compile(function)
        for width in (0.5, 0.4, 0.3):
            got, expected = compiled(ratio, width), function(ratio, width)
            if not torch.allclose(got, expected, atol=1e-5):
                return f"{function.__name__}({width}) ends in {got[-1]:.3f}, not {expected[-1]:.3f}"


if __name__ == "__main__":
    run(find_fault)
