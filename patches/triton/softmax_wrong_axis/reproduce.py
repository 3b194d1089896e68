"""tl.softmax over the rows of a square tile.

Right: each row is exp(row) / sum(exp(row)).
"""

import reproduce_kernels

from autopatch.reproducer import run

reproduce_kernels.interpret_without_a_gpu()

import numpy
import triton
import triton.language as tl


@triton.jit
def rows(address):
    index = tl.arange(0, 2)
    tile = (
        address.to(tl.int64).to(tl.pointer_type(tl.float32)) + index[:, None] * 2 + index[None, :]
    )
    tl.store(tile, tl.softmax(tl.load(tile), dim=1))


def find_fault():
    x = numpy.array([[0, 2], [3, 1]], dtype=numpy.float32)
    got = reproduce_kernels.launch(rows, x)
    expected = numpy.exp(x) / numpy.exp(x).sum(axis=1, keepdims=True)
    if not numpy.allclose(got, expected, rtol=1e-4):
        return f"got {got.tolist()}, expected {expected.tolist()}"


if __name__ == "__main__":
    run(find_fault)
