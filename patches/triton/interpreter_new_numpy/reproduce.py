"""Interpret a kernel whose loop has a run-time bound.

Wrong: TypeError from NumPy.
Right: the loop runs.
"""

import os

import reproduce_kernels

from autopatch.reproducer import run

os.environ["TRITON_INTERPRET"] = "1"

import numpy
import triton
import triton.language as tl


@triton.jit
def count(address, limit):
    for index in range(limit):
        tl.store(address.to(tl.int64).to(tl.pointer_type(tl.int32)) + index, index)


def find_fault():
    try:
        got = reproduce_kernels.launch(count, numpy.zeros(4, dtype=numpy.int32), 3).tolist()
    except Exception as error:
        if "0-dimensional" not in f"{error} {error.__cause__}":
            raise
        return "got a TypeError from NumPy, expected a loop"
    if got != [0, 1, 2, 0]:
        return f"got {got}, expected [0, 1, 2, 0]"


if __name__ == "__main__":
    run(find_fault)
