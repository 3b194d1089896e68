"""The CuTe kernel that the GPU programs run: out = 2 * x + 1 over a vector."""

import cutlass.cute as cute
from cuda.bindings import driver

THREADS = 256
LENGTH = 64 * THREADS


@cute.kernel
def scale_kernel(x: cute.Tensor, out: cute.Tensor):
    index = cute.arch.block_idx()[0] * THREADS + cute.arch.thread_idx()[0]
    out[index] = 2.0 * x[index] + 1.0


@cute.jit
def scale(stream: driver.CUstream, x: cute.Tensor, out: cute.Tensor):
    scale_kernel(x, out).launch(
        grid=(LENGTH // THREADS, 1, 1), block=(THREADS, 1, 1), stream=stream
    )
