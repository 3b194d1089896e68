"""Hopper `mm` with a single output column multiplies and sums in float16.

Wrong: terms above 65504 become infinite, so a small true result comes out as NaN or inf.
Right: the terms are summed in float32, as in `torch.mm` and in every other `mm` kernel.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    a = torch.tensor([[512, -512, 1, 0], [512, 0, -512, 2]], device=device).half()
    b = torch.full((4, 1), 256, device=device).half()
    expected = [[256.0], [512.0]]
    direct = flag_gems.mm(a, b)
    with flag_gems.use_gems():
        dispatched = torch.mm(a, b)
    for route, got in ("direct", direct), ("use_gems", dispatched):
        if got.tolist() != expected:
            return f"{route}: got {got.tolist()}, expected {expected}"
    return None


if __name__ == "__main__":
    run(find_fault)
