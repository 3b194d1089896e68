"""Wrong: `logaddexp(-inf, -inf)` is NaN.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    x = torch.tensor([-float("inf"), 0.0, float("inf")], device=device)
    if not hasattr(flag_gems, "logaddexp"):
        return None

    class OnGpu(torch.Tensor):
        is_cuda = True  # Some releases look, and would move the tensor.

    got = flag_gems.logaddexp(x.as_subclass(OnGpu), x.as_subclass(OnGpu)).tolist()
    expected = torch.logaddexp(x, x).tolist()
    return None if got[::2] == expected[::2] else f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
