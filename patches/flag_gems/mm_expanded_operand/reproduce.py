"""Hopper `mm` fails on an operand that `expand` made, such as the gradient of a sum.

Wrong: AssertionError "Last dimension must be contiguous" from Triton's TensorDescriptor.
Right: the product, as from `torch.mm`.
"""

import functools

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    matrix = functools.partial(support.whole_numbers, dtype=torch.float16)
    pairs = {
        "left operand": (matrix(1, 1).expand(16, 32), matrix(32, 48)),
        "right operand": (matrix(16, 32), matrix(1, 1).expand(32, 48)),
    }

    return support.check_products(pairs, "must be contiguous")


if __name__ == "__main__":
    run(find_fault)
