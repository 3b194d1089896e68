import inspect

import reproduce_kernels
import triton
import triton.language as tl


@triton.jit
def columns(out):
    index = tl.arange(0, 4)
    row = out.to(tl.pointer_type(tl.float32)) + index
    tile = row[None, :] + index[:, None] * 4
    tl.store(tile, tl.softmax(tl.load(tile)))
    tl.store(row + 16, tl.softmax(tl.load(row + 16)))


@triton.jit
def rows(out):
    index = tl.arange(0, 4)
    tile = out.to(tl.pointer_type(tl.float32)) + index[None, :] + index[:, None] * 4
    tl.store(tile, tl.softmax(tl.load(tile), dim=1, keep_dims=True))


def results():
    yield "over axis 0", reproduce_kernels.compile_for_a_gpu(columns).asm["cubin"]
    if "keep_dims" in inspect.signature(tl.softmax.fn).parameters:
        yield "over axis 1, kept", reproduce_kernels.compile_for_a_gpu(rows).asm["cubin"]
