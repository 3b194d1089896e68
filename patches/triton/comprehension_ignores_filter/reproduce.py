"""Compile a kernel that filters a tuple in a comprehension.

Wrong: all four items are kept.
Right: two are.
"""

import reproduce_kernels
import triton
import triton.language as tl

from autopatch.reproducer import run


@triton.jit
def count_large(out):
    large = [size for size in (8, 16, 32, 64) if size > 16]
    tl.store(out, len(large))


def find_fault():
    got = reproduce_kernels.constant_stored_by(count_large)
    if got != 2:
        return f"got {got} items, expected 2"


if __name__ == "__main__":
    run(find_fault)
