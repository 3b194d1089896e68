"""Hopper `mm` reads a transposed operand as if it were row-major when the dtype does not take
the host TMA kernel and M, N and K are all whole tiles.

That is float32 in 4.2.0, and float64 in the later trees whose kernel supports it.

Wrong: `x @ w.t()` silently gives `x @ w`.
Right: the product, as from `torch.mm`.
"""

import importlib

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    support.import_descriptors()

    dispatched = support.under_use_gems(torch.mm)
    dtypes = [torch.float32]
    if "IS_FP64" in importlib.import_module("flag_gems.ops.mm").mm_kernel_general.arg_names:
        dtypes.append(torch.float64)  # without that parameter, float64 does not compile
    for dtype in dtypes:
        # Every tile size divides 256, and small whole numbers make the product exact.
        x, w = torch.randint(-3, 4, (2, 256, 256), device=device).to(dtype)
        calls = ("direct", flag_gems.mm, x, w.t()), ("use_gems", dispatched, x.t(), w)
        for route, mm, a, b in calls:
            got, expected = mm(a, b), torch.mm(a, b)
            if not torch.equal(got, expected):
                got, expected = got[0, :4].tolist(), expected[0, :4].tolist()
                return f"{dtype}, {route}: got a first row {got}..., expected {expected}..."
    return None


if __name__ == "__main__":
    run(find_fault)
