"""Hopper `mm(..., out=)` with a single output column ignores the stride of `out`.

Wrong: when `out` is a column of a matrix, the result lands along a row of that matrix.
Right: the column holds the product and nothing else changes.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    a = torch.arange(12.0, device=device).reshape(3, 4)
    b = torch.ones(4, 1, device=device)
    expected = [[0.0, 6.0, 0.0], [0.0, 22.0, 0.0], [0.0, 38.0, 0.0]]
    dispatched = support.under_use_gems(torch.mm)
    for route, mm in ("direct", flag_gems.mm_out), ("use_gems", dispatched):
        table = torch.zeros(3, 3, device=device)
        mm(a, b, out=table[:, 1:2])
        if table.tolist() != expected:
            return f"{route}: got {table.tolist()}, expected {expected}"
    return None


if __name__ == "__main__":
    run(find_fault)
