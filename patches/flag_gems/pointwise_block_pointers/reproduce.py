"""`pointwise_dynamic` generates kernels with `tl.make_block_ptr`, whose result triton 3.8
no longer gives a `type.element_ty`, and which triton 3.9 removed.

Wrong: `add`, like every operator built that way, fails at its first call.
Right: the result of `torch.add`.
"""

import traceback

import reproduce_support as support

from autopatch.reproducer import run

MESSAGES = ("Block pointers have been removed", "object has no attribute 'element_ty'")


def find_fault():
    torch, flag_gems, device = support.load()
    dispatched = support.under_use_gems(torch.add)

    # No shape is used twice, which keeps libentry_newer_triton out of the way.
    for route, add, rows in ("direct", flag_gems.add, 4), ("use_gems", dispatched, 5):
        x = torch.arange(rows * 6.0, device=device).reshape(rows, 6)
        for a, b in (x, x), (x, x[0]):
            try:
                got = add(a, b)
            except Exception:
                for message in MESSAGES:
                    if message in traceback.format_exc():
                        return f"{route}: got the error {message!r}, expected the sum"
                raise
            if not torch.equal(got, a + b):
                raise RuntimeError("even the healthy case is wrong")
    return None


if __name__ == "__main__":
    run(find_fault)
