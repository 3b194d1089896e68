"""Hopper `mm` uses `triton.tools.tensor_descriptor` without importing it.

Up to 3.5 triton imported that module itself; from 3.6 on it does so at the first launch.

Wrong: AttributeError when `mm` is the first Triton kernel of the process.
Right: the product, as from `torch.mm`.

Only a first call can show it: pass `use_gems` as the argument to try that route instead.
"""

import sys

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    a = torch.ones(16, 32, device=device).half()
    b = torch.ones(32, 48, device=device).half()
    try:
        if sys.argv[1:] == ["use_gems"]:
            with flag_gems.use_gems():
                got = torch.mm(a, b)
        else:
            got = flag_gems.mm(a, b)
    except AttributeError as error:
        if "tensor_descriptor" not in str(error):
            raise
        return f"got {error!r}, expected the product"
    assert got.tolist() == [[32.0] * 48] * 16, "the product is wrong for another reason"
    return None


if __name__ == "__main__":
    run(find_fault)
