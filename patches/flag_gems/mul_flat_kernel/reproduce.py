"""Hopper `mul` treats any two tensors of equal rank as flat arrays of the first one's kind.

Wrong: no broadcasting, no type promotion, and strides are ignored.
Right: the shape, dtype and values of `torch.mul`.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    x = torch.arange(1.0, 25.0, device=device).reshape(4, 6)
    # The small operands are views of x, so the stray reads stay inside its memory.
    pairs = {
        "equal layouts": (x, x),
        "matrix by row": (x, x[:1]),
        "column by matrix": (x[:, :1], x),
        "int by float": (x.int(), x / 8),
        "every other column": (x[:, ::2], x[:, 1::2]),
    }
    for name, (a, b) in pairs.items():
        expected = a * b
        direct = flag_gems.mul(a, b)
        with flag_gems.use_gems():
            dispatched = a * b
        for route, got in ("direct", direct), ("use_gems", dispatched):
            if got.dtype != expected.dtype or not torch.equal(got, expected):
                return f"{name}, {route}: got {got.tolist()}, expected {expected.tolist()}"
    return None


if __name__ == "__main__":
    run(find_fault)
