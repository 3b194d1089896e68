"""Hopper `sqrt` and `sqrt_` read their input as a flat array, and `sqrt` keeps its dtype.

Wrong: a view with gaps gives the roots of other elements; integers give truncated integers.
Right: the dtype and values of `torch.sqrt`.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    x = torch.arange(1.0, 16.0, device=device).reshape(3, 5)
    dispatched = support.under_use_gems(torch.sqrt)
    cases = {
        "contiguous": (flag_gems.sqrt, x),
        "slice": (flag_gems.sqrt, x[:, 1:3]),
        "slice, in place": (flag_gems.sqrt_, x.clone()[:, 1:3]),
        "slice, use_gems": (dispatched, x[:, 1:3]),
        "integers": (flag_gems.sqrt, x.int()),
        "integers, use_gems": (dispatched, x.int()),
    }
    for name, (sqrt, a) in cases.items():
        expected = torch.sqrt(a)
        got = sqrt(a)
        if got.dtype != expected.dtype or not torch.allclose(got, expected):
            return f"{name}: got {got.tolist()}, expected {expected.tolist()}"
    return None


if __name__ == "__main__":
    run(find_fault)
