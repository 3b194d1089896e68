"""Hopper `mm` picks its TMA kernel by N and K alone, though TMA also needs each operand's
address and outer stride to be multiples of 16 bytes.

Wrong: AssertionError "strides must be 16-byte aligned" (or "base must be ...") for slices,
and for `x.t() @ y` when the columns of x are not a multiple of 8.
Right: the product, as from `torch.mm`.
"""

import functools

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    matrix = functools.partial(support.whole_numbers, dtype=torch.float16)
    pairs = {
        "rows 33 apart": (matrix(16, 33)[:, :32], matrix(32, 48)),
        "odd first element": (matrix(16, 32), matrix(32, 64)[:, 1:49]),
        "transposed, 15 rows": (matrix(32, 15).t(), matrix(32, 48)),
    }

    return support.check_products(pairs, "16-byte aligned")


if __name__ == "__main__":
    run(find_fault)
