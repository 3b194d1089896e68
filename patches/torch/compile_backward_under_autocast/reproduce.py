"""torch.compile computes the gradient of a float32 island in half precision.

Right: code under autocast(enabled=False) has float32 gradients, as it has in eager mode.
"""

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def head(x, weight):
        with torch.autocast(DEVICE, enabled=False):
            return x @ weight

    def gradient(fn):
        weight = torch.ones(4, 2, device=DEVICE, requires_grad=True)
        with torch.autocast(DEVICE, dtype=torch.float16):
            out = fn(torch.full((8, 4), 3.0, device=DEVICE), weight)
        (out.sum() * 65536).backward()  # the first loss scale of GradScaler
        return weight.grad

    expected, got = gradient(head), gradient(torch.compile(head, backend="aot_eager"))
    if not torch.allclose(got, expected):
        return f"the gradient is {got[0, 0]}, expected {expected[0, 0]}"


if __name__ == "__main__":
    run(find_fault)
